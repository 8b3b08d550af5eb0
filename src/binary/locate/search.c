#include "binary/locate/search.h"

#include <errno.h>
#include <sys/param.h>

enum { PERF_BUILD_ID_BYTES = 20 };

bool build_id_matches(struct str recorded, struct str actual)
{
	if (recorded.len != PERF_BUILD_ID_BYTES || !actual.len)
		return str_equal(recorded, actual);
	char padded[PERF_BUILD_ID_BYTES] = {0};
	memcpy(padded, actual.ptr, MIN(actual.len, sizeof padded));
	return memcmp(padded, recorded.ptr, sizeof padded) == 0;
}

/* FOLDER/.build-id/ab/cdef...SUFFIX */
static char *build_id_path(const char *folder, struct str build_id, const char *suffix)
{
	struct strbuf path = {0};
	strbuf_printf(&path, "%s/.build-id/", folder);
	strbuf_add_hex(&path, str_head(build_id, 1));
	strbuf_add_char(&path, '/');
	strbuf_add_hex(&path, str_skip(build_id, 1));
	strbuf_add(&path, str_from(suffix));
	return strbuf_take(&path);
}

char *perf_cache_path(struct str build_id, const char *file)
{
	const char *chosen = secure_getenv("PERF_BUILDID_DIR"), *home = secure_getenv("HOME");
	if (!build_id.len || (!chosen && !home))
		return NULL;
	AUTO(free) char *cache = chosen ? xstrdup(chosen) : xasprintf("%s/.debug", home);
	/* After su or setpriv, HOME may still be another user's. */
	return access(cache, X_OK) == 0 ? build_id_path(cache, build_id, file) : NULL;
}

static struct error *check_image(const struct search *search, struct image *image)
{
	if (search->build_id.len && !build_id_matches(search->build_id, image->build_id))
		return error_new("%s has another build id than the file that ran, so it is not used",
				 image->name);
	return search->check(search, image);
}

static void refuse(struct search *search, struct error *err)
{
	if (!search->refusal && err->errnum != ENOENT && err->errnum != ENOTDIR)
		search->refusal = err;
	else
		error_destroy(err);
}

void search_image(struct search *search, struct image *image)
{
	struct error *err = check_image(search, image);
	if (err) {
		refuse(search, err);
		image_destroy(image);
	} else {
		search->found = image;
	}
}

static struct error *open_image(const struct search *search, const struct file_view *view, const char *path,
				struct image **image)
{
	int fd = -1;
	TRY(file_view_open(view, path, &fd));
	return image_from_fd(fd, path, search->locator->access, image);
}

void search_path(struct search *search, const struct file_view *view, char *path)
{
	struct image *image = NULL;
	struct error *err = path && !search->found ? open_image(search, view, path, &image) : NULL;
	if (err)
		refuse(search, err);
	else if (image)
		search_image(search, image);
	free(path);
}

/* With a sysroot, this machine's own file needs a build id to vouch for it. */
void search_recorded_path(struct search *search, char *path)
{
	const struct locator *locator = search->locator;
	const char *sysroot = locator->paths->sysroot;
	if (sysroot)
		search_path(search, &locator->view, xasprintf("%s/%s", sysroot, path + (path[0] == '/')));
	if (!sysroot || search->build_id.len)
		search_path(search, &locator->view, xstrdup(path));
	free(path);
}

void search_debug_dirs(struct search *search, struct str path, const char *suffix)
{
	vec_foreach (folder, &search->locator->paths->debug_dirs) {
		if (str_starts_with(path, STR("/")) && !str_find(path, STR("/../")))
			search_path(search, &own_files,
				    xasprintf("%s%.*s%s", *folder, STR_ARG(path), suffix));
		search_path(search, &own_files,
			    xasprintf("%s/%.*s%s", *folder, STR_ARG(str_basename(path)), suffix));
	}
}

void search_build_id_trees(struct search *search, const char *suffix, const char *cache_file)
{
	if (!search->build_id.len)
		return;
	vec_foreach (folder, &search->locator->paths->debug_dirs) {
		search_path(search, &own_files, build_id_path(*folder, search->build_id, suffix));
		search_path(search, &own_files, build_id_path(*folder, search->build_id, cache_file));
	}
	search_recorded_path(search, build_id_path(SYSTEM_DEBUG_DIR, search->build_id, suffix));
	if (search->locator->view.has_root)
		search_path(search, &own_files, build_id_path(SYSTEM_DEBUG_DIR, search->build_id, suffix));
	/* HOME may be another user's, which is no cause for a warning. */
	AUTO(free) char *cached = perf_cache_path(search->build_id, cache_file);
	if (cached && access(cached, R_OK) == 0)
		search_path(search, &own_files, TAKE(cached));
}
