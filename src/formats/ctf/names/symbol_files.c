#include "formats/ctf/names/symbol_files.h"

#include <fcntl.h>

#include "base/input.h"
#include "binary/elf/image.h"

/* "ADDRESS [SIZE] TYPE NAME [\tFILE:LINE]"; a demangled name may hold spaces. */
static void read_line(struct symbol_file *file, struct str line)
{
	struct listed_symbol symbol = {.name = NO_ID};
	if (!str_to_hex(str_next_word(&line), &symbol.address))
		return;
	struct str type = str_next_word(&line);
	if (type.len > 1)
		type = str_next_word(&line);
	line = str_trim(line);
	struct str name = str_split(&line, '\t');
	if (type.len != 1 || !name.len)
		return;
	if (str_find_char(STR("TtWwi"), type.ptr[0]))
		symbol.name = strset_add(&file->names, name);
	vec_push(&file->symbols, symbol);
}

/* A search finds the last of the symbols at one address, so that is to be the first function listed. */
static int compare_symbols(const void *left, const void *right, void *context)
{
	(void)context;
	const struct listed_symbol *a = left, *b = right;
	return COMPARE(a->address, b->address) ?: COMPARE(b->name, a->name);
}

struct error *symbol_file_init(struct symbol_file *file, const char *path)
{
	*file = (struct symbol_file){.path = path};
	AUTO(input_destroy) struct input *input = NULL;
	TRY(input_open(path, &input));
	if (str_starts_with(input_peek(input, SELFMAG), STR(ELFMAG))) {
		int fd = open(path, O_RDONLY | O_CLOEXEC);
		return fd < 0 ? error_errno("%s", path) : image_from_fd(fd, path, IMAGE_COPIED, &file->image);
	}
	for (struct str line; input_line(input, &line);) {
		str_strip_prefix(&line, STR("\xef\xbb\xbf"));
		read_line(file, line);
	}
	TRY(input_take_error(input));
	vec_sort(&file->symbols, compare_symbols, NULL);
	if (!file->names.items.len)
		return error_new("%s: --symbols needs an ELF file, or nm's listing of one with lines such as "
				 "'0000000000401136 T main'",
				 path);
	return NULL;
}

void symbol_file_deinit(struct symbol_file *file)
{
	image_destroy(file->image);
	vec_deinit(&file->symbols);
	strset_deinit(&file->names);
}

const struct listed_symbol *symbol_file_find(const struct symbol_file *file, uint64_t address)
{
	size_t end = PARTITION_POINT(i, file->symbols.len, file->symbols.data[i].address <= address);
	const struct listed_symbol *symbol = end ? &file->symbols.data[end - 1] : NULL;
	/* Nothing says where the last symbol ends. */
	bool holds =
		symbol && symbol->name != NO_ID && (end < file->symbols.len || symbol->address == address);
	return holds ? symbol : NULL;
}
