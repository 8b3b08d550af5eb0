#include "binary/kernel/kernel_files.h"

#include "binary/binary.h"
#include "binary/binary_private.h"
#include "binary/kernel/kernel.h"

struct kernel_file {
	struct binary *binary;
	struct strset names;
	id_vec symbols; /* by name; NO_ID where several have it */
};

void kernel_files_deinit(struct kernel_files *files)
{
	vec_foreach (file, &files->files) {
		if (!*file)
			continue;
		binary_destroy((*file)->binary);
		strset_deinit(&(*file)->names);
		vec_deinit(&(*file)->symbols);
		free(*file);
	}
	vec_deinit(&files->files);
	strset_deinit(&files->modules);
	arena_deinit(&files->answers);
}

static void index_symbols(struct kernel_file *file)
{
	const struct symtab *symtab = binary_symtab(file->binary);
	for (uint32_t id = 0; id < symtab->symbols.len; id++) {
		uint32_t name = strset_add(&file->names, str_from(symtab->symbols.data[id].name));
		if (name == file->symbols.len)
			vec_push(&file->symbols, id);
		else
			file->symbols.data[name] = NO_ID;
	}
}

/* A file that is sought by its name alone needs a build id to vouch for it. NULL if there is none to use. */
static struct kernel_file *open_file(const struct kernel_files *files, const struct kernel_place *place)
{
	SCOPED(strbuf_deinit) struct strbuf path = {0}, build_id = {0};
	struct str name = place->module;
	strbuf_add(&build_id, place->build_id);
	if (!name.len) {
		strbuf_add(&path, STR("vmlinux"));
	} else if (str_strip_prefix(&name, STR("[")) && str_strip_suffix(&name, STR("]"))) {
		strbuf_printf(&path, "%.*s.ko", STR_ARG(name));
		if (files->live && !build_id.len)
			kernel_module_build_id(name, &build_id);
	} else {
		strbuf_add(&path, name);
	}
	if (!build_id.len && !str_starts_with(strbuf_str(&path), STR("/")))
		return NULL;
	struct binary_request request = {.path = strbuf_str(&path), .build_id = strbuf_str(&build_id)};
	AUTO(binary_destroy) struct binary *binary = binary_create(files->paths, &request);
	if (!binary_dwarf_image(binary))
		return NULL;
	struct kernel_file *file = xcalloc(1, sizeof *file);
	file->binary = TAKE(binary);
	index_symbols(file);
	return file;
}

static bool find_address(const struct kernel_file *file, const struct kernel_place *place, uint64_t *address)
{
	*address = place->offset;
	if (!place->symbol.len)
		return binary_image(file->binary)->type == ET_REL;
	uint32_t name = strset_find(&file->names, place->symbol);
	if (name == NO_ID || file->symbols.data[name] == NO_ID)
		return false;
	const struct symtab *symtab = &file->binary->symtab;
	uint64_t start = symtab->symbols.data[file->symbols.data[name]].address;
	const struct elf_symbol *holder = symtab_find(symtab, *address += start);
	return holder && holder->address == start;
}

void kernel_files_lookup(struct kernel_files *files, const struct kernel_place *place,
			 struct symbol_query *query)
{
	uint32_t id = strset_add(&files->modules, place->module);
	if (id == files->files.len)
		vec_push(&files->files, open_file(files, place));
	const struct kernel_file *file = files->files.data[id];
	struct symbol_query in_file = {0};
	if (file && find_address(file, place, &in_file.address))
		binary_lookup(file->binary, &in_file, 1);
	if (!in_file.frame_count)
		return;
	size_t size = in_file.frame_count * sizeof *in_file.frames;
	query->frames = memcpy(arena_alloc(&files->answers, size), in_file.frames, size);
	query->frame_count = in_file.frame_count;
}
