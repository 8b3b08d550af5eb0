/*
 * A function's name, the same for all its copies. In order of preference: its mangled name; the symbol of a
 * copy that was not inlined, which is the public alias in C and has the parameters that GCC's DWARF omits for
 * a static C++ function; its plain name behind those of its namespaces and classes. A function that other
 * units cannot see may share that name, and is also known by where it is declared.
 */
#include <dwarf.h>

#include "binary/dwarf/units.h"
#include "binary/names/demangle.h"

#define UNNAMED_TYPE "{unnamed type}"

enum { MOST_REFERENCES = 16, MOST_QUALIFIERS = 64 };

/* libdw 0.188 looks for the target of DW_FORM_ref_sup4 in the wrong file. So references are followed here,
 * and not by dwarf_attr_integrate(). */
static bool step(Dwarf_Die *die, unsigned attribute)
{
	Dwarf_Attribute reference;
	if (!dwarf_attr(die, attribute, &reference))
		return false;
	Dwarf_Die target;
	if (reference.form == DW_FORM_ref_sup4) {
		Dwarf *common = dwarf_getalt(dwarf_cu_getdwarf(reference.cu));
		Dwarf_Word offset;
		reference.form = DW_FORM_data4;
		if (dwarf_formudata(&reference, &offset) != 0 || !dwarf_offdie(common, offset, &target))
			return false;
	} else if (!dwarf_formref_die(&reference, &target)) {
		return false;
	}
	*die = target;
	return true;
}

static Dwarf_Die follow(Dwarf_Die *die, unsigned attribute)
{
	Dwarf_Die at = *die;
	for (int i = 0; i < MOST_REFERENCES && step(&at, attribute); i++)
		continue;
	return at;
}

/* The attribute of an entry, or of what it is a copy or the definition of. NULL if there is none. */
static Dwarf_Attribute *inherited(Dwarf_Die *die, unsigned attribute, Dwarf_Attribute *found)
{
	Dwarf_Die at = *die;
	for (int i = 0; !dwarf_attr(&at, attribute, found); i++)
		if (i == MOST_REFERENCES ||
		    !(step(&at, DW_AT_abstract_origin) || step(&at, DW_AT_specification)))
			return NULL;
	return found;
}

Dwarf_Die die_origin(Dwarf_Die *die)
{
	return follow(die, DW_AT_abstract_origin);
}

static const char *inherited_text(Dwarf_Die *die, unsigned attribute)
{
	Dwarf_Attribute found;
	return dwarf_formstring(inherited(die, attribute, &found));
}

static const char *mangled_name(Dwarf_Die *die)
{
	const char *name = inherited_text(die, DW_AT_linkage_name);
	if (!name)
		name = inherited_text(die, DW_AT_MIPS_linkage_name);
	return name && name[0] == '_' && name[1] && strchr("ZRD", name[1]) ? name : NULL;
}

/* Entries do not know their parents. This steps from `parent` to the child that is or holds `target`. */
static bool step_towards(Dwarf_Die *parent, const Dwarf_Die *target)
{
	Dwarf_Die next;
	if (dwarf_child(parent, parent) != 0)
		return false;
	while (dwarf_siblingof(parent, &next) == 0 && next.addr <= target->addr)
		*parent = next;
	return parent->addr < target->addr;
}

static void add_qualifier(struct strbuf *name, Dwarf_Die *holder)
{
	int tag = dwarf_tag(holder);
	const char *text = inherited_text(holder, DW_AT_name);
	if (text || tag != DW_TAG_lexical_block)
		strbuf_printf(name, "%s::",
			      text			? text
			      : tag == DW_TAG_namespace ? "(anonymous namespace)"
							: UNNAMED_TYPE);
}

static void add_qualifiers(struct strbuf *name, Dwarf_Die *origin)
{
	Dwarf_Die declaration = follow(origin, DW_AT_specification), holder;
	if (!dwarf_diecu(&declaration, &holder, NULL, NULL))
		return;
	int language = dwarf_srclang(&holder);
	if (language == DW_LANG_C89 || language == DW_LANG_C || language == DW_LANG_C99 ||
	    language == DW_LANG_C11)
		return;
	for (int i = 0; i < MOST_QUALIFIERS && step_towards(&holder, &declaration); i++)
		add_qualifier(name, &holder);
}

static struct elf_symbol *symbol_of(const struct debug_info *info, const Dwarf_Die *origin,
				    const struct symtab *symtab)
{
	uint32_t entry = map_get(&info->entry_ids, (uintptr_t)origin->addr);
	struct elf_symbol *symbol = entry == NO_ID ? NULL : symtab_find(symtab, info->entries.data[entry]);
	return symbol && symbol->address == info->entries.data[entry] ? symbol : NULL;
}

static uint32_t add_function(const struct debug_info *info, Dwarf_Die *die, Dwarf_Die *origin,
			     const struct symtab *symtab, struct function_table *functions)
{
	const char *mangled = mangled_name(die);
	if (mangled)
		return function_table_add_symbol(functions, str_from(mangled));
	struct elf_symbol *symbol = symbol_of(info, origin, symtab);
	if (symbol)
		return function_table_add_symbol(functions, str_from(symbol->name));
	const char *plain = inherited_text(origin, DW_AT_name);
	if (!plain)
		return NO_ID;
	SCOPED(strbuf_deinit) struct strbuf name = {0};
	add_qualifiers(&name, origin);
	struct str qualifiers = strbuf_str(&name);
	if (strcmp(plain, "operator()") == 0 && str_strip_suffix(&qualifiers, STR(UNNAMED_TYPE "::"))) {
		name.len = qualifiers.len;
		strbuf_add(&name, STR("{lambda}::"));
	}
	strbuf_add(&name, str_from(plain));
	return function_table_add_name(functions, strbuf_str(&name));
}

/* A file's number belongs to the unit that holds the attribute, which after LTO or dwz is another one. */
static struct line_table *lines_of(struct debug_info *info, const struct unit *unit, Dwarf_CU *holder)
{
	Dwarf_Die root;
	if (holder == unit->root.cu)
		return unit->lines;
	if (!dwarf_cu_die(holder, &root, NULL, NULL, NULL, NULL, NULL, NULL))
		return NULL;
	Dwarf *dwarf = dwarf_cu_getdwarf(holder);
	if (dwarf == info->main.dwarf)
		return dwarf_file_lines(&info->main, &root);
	return dwarf == info->common.dwarf ? dwarf_file_lines(&info->common, &root) : NULL;
}

static uint64_t inherited_number(Dwarf_Die *die, unsigned attribute)
{
	Dwarf_Attribute found;
	Dwarf_Word value;
	return dwarf_formudata(inherited(die, attribute, &found), &value) == 0 ? value : 0;
}

/* GCC gives a lambda's place to its class, not to its operator(). */
static Dwarf_Die entry_with_place(Dwarf_Die *origin)
{
	Dwarf_Attribute found;
	Dwarf_Die declaration = follow(origin, DW_AT_specification), holder, parent = *origin;
	if (inherited(origin, DW_AT_decl_line, &found) || !inherited(origin, DW_AT_artificial, &found) ||
	    !dwarf_diecu(&declaration, &holder, NULL, NULL))
		return *origin;
	for (int i = 0; i < MOST_QUALIFIERS && step_towards(&holder, &declaration); i++)
		parent = holder;
	return parent;
}

/* Rust's names are unique only with their hashes, which are not shown. */
static bool is_local(Dwarf_Die *origin)
{
	Dwarf_Attribute found;
	bool is_external = false;
	dwarf_formflag(inherited(origin, DW_AT_external, &found), &is_external);
	return !is_external || is_rust_symbol(symbol_base_name(str_from(mangled_name(origin))));
}

/* Gives the function of this name that is declared where `origin` is. */
static uint32_t add_declaration(struct debug_info *info, const struct unit *unit, Dwarf_Die *origin,
				struct function_table *functions, uint32_t function)
{
	Dwarf_Die placed = entry_with_place(origin);
	Dwarf_Attribute file;
	Dwarf_Word index;
	if (dwarf_formudata(inherited(&placed, DW_AT_decl_file, &file), &index))
		return function;
	const char *path = line_table_file(lines_of(info, unit, file.cu), index);
	uint32_t line = (uint32_t)inherited_number(&placed, DW_AT_decl_line);
	if (*path && is_local(origin))
		return function_table_add_local(functions, function, path, line,
						(uint16_t)inherited_number(&placed, DW_AT_decl_column));
	struct symbol_frame *frame = &functions->frames.data[function];
	if (!frame->declared_line) {
		frame->declared_file = path;
		frame->declared_line = line;
	}
	return function;
}

/* GCC puts such a call at the function's own declaration, where no real one can stand. */
static bool is_own_part(struct scope *scope, Dwarf_Die *origin)
{
	uint64_t column = die_number(&scope->die, DW_AT_call_column);
	return column && scope->call.line == inherited_number(origin, DW_AT_decl_line) &&
	       column == inherited_number(origin, DW_AT_decl_column);
}

uint32_t name_scope(struct debug_info *info, struct unit *unit, struct scope *scope,
		    const struct symtab *symtab, struct function_table *functions)
{
	if (scope->function != NO_ID)
		return scope->function;
	Dwarf_Die origin = die_origin(&scope->die);
	uint32_t *function = map_slot(&info->function_ids, (uintptr_t)origin.addr);
	if (*function == NO_ID) {
		*function = add_function(info, &scope->die, &origin, symtab, functions);
		if (*function != NO_ID)
			*function = add_declaration(info, unit, &origin, functions, *function);
	}
	scope->call.file = line_table_file(unit->lines, die_number(&scope->die, DW_AT_call_file));
	scope->call.line = (uint32_t)die_number(&scope->die, DW_AT_call_line);
	scope->is_own_part = is_own_part(scope, &origin);
	return scope->function = *function;
}
