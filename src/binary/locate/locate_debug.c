/* The searches for debug files, dwz's common files and .dwo files. */
#include <elfutils/libdwelf.h>
#include <errno.h>
#include <libdeflate.h>

#include "binary/locate/locate.h"
#include "binary/locate/search.h"
#include "binary/names/warnings.h"

/* A refusal that is not worth a warning. */
static struct error *as_if_absent(const struct image *image)
{
	errno = ENOENT;
	return error_errno("%s", image->name);
}

static struct image *finish(struct search *search)
{
	if (search->found)
		error_destroy(search->refusal);
	else
		warnings_add(search->locator->warnings, search->refusal);
	return search->found;
}

struct debug_wish {
	const struct image *binary;
	GElf_Word checksum; /* from the debug link; it counts where there is no build id */
};

static struct error *check_debug_file(const struct search *search, struct image *image)
{
	const struct debug_wish *wish = search->context;
	bool adds_symbols =
		image_has_section(image, ".symtab") && !image_has_section(wish->binary, ".symtab");
	if (!adds_symbols && !image_has_section(image, ".debug_info"))
		return image->is_cut_short ? error_new("%s: the file is cut short", image->name)
					   : as_if_absent(image);
	if (search->build_id.len)
		return NULL;
	size_t size = 0;
	const char *bytes = elf_rawfile(image->elf, &size);
	if (bytes && libdeflate_crc32(0, bytes, size) == wish->checksum)
		return NULL;
	return error_new("%s is the debug file of another build, so it is not used", image->name);
}

static void try_debug_link(struct search *search, const char *link)
{
	struct str folder = path_folder(search->locator->path);
	AUTO(free) char *beside = xasprintf("%.*s/%s", STR_ARG(folder), link);
	search_debug_dirs(search, str_from(beside), "");
	search_recorded_path(search, xstrdup(beside));
	search_recorded_path(search, xasprintf("%.*s/.debug/%s", STR_ARG(folder), link));
	search_recorded_path(search, xasprintf(SYSTEM_DEBUG_DIR "%s", beside));
}

struct image *locate_debug_file(struct locator *locator, struct image *binary)
{
	struct debug_wish wish = {.binary = binary};
	struct search search = {locator, strbuf_str(&locator->build_id), check_debug_file, &wish, NULL, NULL};
	const char *link = binary ? dwelf_elf_gnu_debuglink(binary->elf, &wish.checksum) : NULL;
	search_build_id_trees(&search, ".debug", "/debug");
	if (link && !strchr(link, '/'))
		try_debug_link(&search, link);
	if (search.build_id.len) {
		search_debug_dirs(&search, str_from(locator->path), ".debug");
		search_debug_dirs(&search, str_from(locator->path), "");
	}
	return finish(&search);
}

/* A reference to a common file: GNU's has a build id, and DWARF 5's a checksum that both files repeat. */
struct common_link {
	struct str name, build_id, checksum;
};

static struct common_link read_common_link(struct image *image)
{
	struct common_link link = {.build_id = image_section_bytes(image, ".gnu_debugaltlink")};
	link.name = str_split(&link.build_id, '\0');
	if (!link.name.len) {
		enum { VERSION_AND_FLAG_BYTES = 3 };
		link.checksum = str_skip(image_section_bytes(image, ".debug_sup"), VERSION_AND_FLAG_BYTES);
		link.name = str_split(&link.checksum, '\0');
	}
	return link;
}

struct str common_file_build_id(struct image *debug)
{
	return read_common_link(debug).build_id;
}

static struct error *check_common_file(const struct search *search, struct image *image)
{
	const struct common_link *link = search->context;
	if (link->build_id.len || str_equal(read_common_link(image).checksum, link->checksum))
		return NULL;
	return as_if_absent(image);
}

struct error *locate_common_file(struct locator *locator, struct image *debug, struct image **result)
{
	struct common_link link = read_common_link(debug);
	if (!link.name.len)
		return NULL;
	struct search search = {
		locator, link.build_id, check_common_file, &link, TAKE(locator->downloaded_common), NULL};
	if (link.name.ptr[0] == '/')
		search_recorded_path(&search, xstrndup(link.name.ptr, link.name.len));
	else
		search_path(&search, &locator->view,
			    xasprintf("%.*s/%.*s", STR_ARG(path_folder(debug->name)), STR_ARG(link.name)));
	search_build_id_trees(&search, ".debug", "/debug");
	search_debug_dirs(&search, link.name, "");
	*result = finish(&search);
	return *result ? NULL
		       : error_new("%s: part of its debug information is in %.*s, which is missing",
				   debug->name, STR_ARG(link.name));
}

static struct error *check_split_file(const struct search *search, struct image *image)
{
	(void)search;
	return image_has_section(image, ".debug_info.dwo") ? NULL : as_if_absent(image);
}

struct image *locate_split_file(struct locator *locator, const char *folder, const char *name)
{
	struct search search = {.locator = locator, .check = check_split_file};
	AUTO(free) char *path = name[0] == '/' ? xstrdup(name) : xasprintf("%s/%s", folder, name);
	search_debug_dirs(&search, str_from(path), "");
	search_recorded_path(&search, xstrdup(path));
	search_recorded_path(&search, xasprintf("%.*s/%.*s", STR_ARG(path_folder(locator->path)),
						STR_ARG(str_basename(str_from(name)))));
	return finish(&search);
}

struct image *locate_package(struct locator *locator)
{
	if (locator->has_sought_package)
		return locator->package;
	locator->has_sought_package = true;
	struct search search = {.locator = locator, .check = check_split_file};
	search_debug_dirs(&search, str_from(locator->path), ".dwp");
	search_recorded_path(&search, xasprintf("%s.dwp", locator->path));
	search_recorded_path(&search, xasprintf(SYSTEM_DEBUG_DIR "%s.dwp", locator->path));
	return locator->package = finish(&search);
}
