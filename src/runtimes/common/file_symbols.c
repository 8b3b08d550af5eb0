#include "runtimes/common/file_symbols.h"

bool file_mentions(struct image *image, const char *name)
{
	return str_find(image_section_bytes(image, ".dynstr"), (struct str){name, strlen(name) + 1});
}

static void visit_table(struct image *image, const char *table_name, const char *strings_name,
			void (*visit)(void *context, const char *name, struct file_symbol), void *context)
{
	struct str table = image_section_bytes(image, table_name);
	struct str strings = image_section_bytes(image, strings_name);
	if (!strings.len || strings.ptr[strings.len - 1])
		return;
	for (Elf64_Sym symbol; table.len >= sizeof symbol; table = str_skip(table, sizeof symbol)) {
		memcpy(&symbol, table.ptr, sizeof symbol);
		if (symbol.st_shndx != SHN_UNDEF && symbol.st_name < strings.len)
			visit(context, strings.ptr + symbol.st_name,
			      (struct file_symbol){symbol.st_value, symbol.st_size});
	}
}

void file_visit_symbols(struct image *image,
			void (*visit)(void *context, const char *name, struct file_symbol), void *context)
{
	visit_table(image, ".dynsym", ".dynstr", visit, context);
	visit_table(image, ".symtab", ".strtab", visit, context);
}

struct search {
	const char *const *names;
	size_t count;
	struct file_symbol *symbols;
};

static void note_if_wanted(void *context, const char *name, struct file_symbol symbol)
{
	const struct search *search = context;
	for (size_t i = 0; i < search->count; i++)
		if (strcmp(name, search->names[i]) == 0)
			search->symbols[i] = symbol;
}

void file_find_symbols(struct image *image, const char *const *names, size_t count,
		       struct file_symbol *symbols)
{
	memset(symbols, 0, count * sizeof *symbols);
	file_visit_symbols(image, note_if_wanted, &(struct search){names, count, symbols});
}

uint32_t file_u32(struct image *image, uint64_t address)
{
	struct cursor cursor = image_cursor(image, "", address ? image_bytes_at(image, address, 4) : STR(""));
	return cursor_u32(&cursor);
}
