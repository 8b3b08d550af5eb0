#include "binary/elf/folding.h"

#include "binary/names/demangle.h"
#include "profile/names.h"

/* One empty template function can have thousands of names. */
enum { NAMES_SHOWN = 3, SYMBOLS_EXAMINED = 64 };

bool is_by_folding_linker(struct image *image)
{
	struct str comment = image ? image_section_bytes(image, ".comment") : STR("");
	return str_find(comment, STR("LLD")) || str_find(comment, STR("mold")) ||
	       image_has_section(image, ".note.gnu.gold-version");
}

/* In C, a second name on purpose is weak or reserved, like glibc's index and __libc_malloc. Or it is public,
 * like its mmap64: compilers fold only static functions that way. */
static bool is_own_function(const struct symtab *symtab, const struct elf_symbol *symbol,
			    const struct elf_symbol *leader)
{
	if (!symbol->has_size)
		return false;
	if (symbol->name[0] == '_')
		return symbol->name[1] == 'Z' || symbol->name[1] == 'R';
	return symbol == leader || (!symbol->is_weak && !leader->is_weak && !strchr(symbol->name, '@') &&
				    (symtab->may_fold_public || (symbol->file && leader->file)));
}

static int compare_names(const void *a, const void *b, void *context)
{
	(void)context;
	return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* Overloads, and the variants of a constructor, are one name. */
static void list_names(const struct symtab *symtab, const struct elf_symbol *leader, struct strset *names)
{
	AUTO_VEC name_vec symbols = {0};
	for (const struct elf_symbol *alias = leader; alias;
	     alias = alias->next_alias == NO_ID ? NULL : &symtab->symbols.data[alias->next_alias])
		if (is_own_function(symtab, alias, leader))
			vec_push(&symbols, alias->name);
	vec_sort(&symbols, compare_names, NULL);
	SCOPED(strbuf_deinit) struct strbuf demangled = {0};
	for (size_t i = 0; i < symbols.len && i < SYMBOLS_EXAMINED && names->items.len <= NAMES_SHOWN; i++) {
		struct str symbol = symbol_base_name(str_from(symbols.data[i]));
		demangled.len = 0;
		strset_add(names,
			   demangle(symbol, &demangled) ? name_shorten(strbuf_str(&demangled)) : symbol);
	}
}

static uint32_t name_after_all(const struct symtab *symtab, const struct elf_symbol *leader,
			       struct function_table *functions)
{
	SCOPED(strset_deinit) struct strset names = {0};
	list_names(symtab, leader, &names);
	SCOPED(strbuf_deinit) struct strbuf joined = {0};
	for (size_t i = 0; i < names.items.len; i++)
		strbuf_printf(&joined, "%s%s", i ? " | " : "",
			      i < NAMES_SHOWN ? names.items.data[i].ptr : "...");
	return names.items.len > 1 ? function_table_add_name(functions, strbuf_str(&joined)) : NO_ID;
}

uint32_t folded_function(struct symtab *symtab, uint64_t address, struct function_table *functions)
{
	const struct elf_symbol *leader = symtab_find(symtab, address);
	if (!leader || leader->next_alias == NO_ID)
		return NO_ID;
	/* The map holds the id plus one, so that NO_ID can be remembered. */
	uint32_t *known = map_slot(&symtab->folded_functions, (uint64_t)(leader - symtab->symbols.data));
	if (*known == NO_ID)
		*known = name_after_all(symtab, leader, functions) + 1;
	return *known - 1;
}
