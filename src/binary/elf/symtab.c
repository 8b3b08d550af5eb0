#include "binary/elf/symtab.h"

#include <lzma.h>
#include <sys/param.h>

#include "base/bounds.h"
#include "binary/names/demangle.h"

static void drop_tables(struct symtab *symtab)
{
	vec_foreach (table, &symtab->unread)
		vec_deinit(&table->code);
	vec_deinit(&symtab->unread);
}

void symtab_deinit(struct symtab *symtab)
{
	drop_tables(symtab);
	vec_deinit(&symtab->symbols);
	vec_deinit(&symtab->ranges);
	strset_deinit(&symtab->public_names);
	map_deinit(&symtab->folded_functions);
}

static void find_code(const struct image *image, range_vec *sections)
{
	GElf_Shdr header;
	for (Elf_Scn *section; (section = elf_getscn(image->elf, sections->len));) {
		bool is_code = gelf_getshdr(section, &header) && header.sh_flags & SHF_EXECINSTR;
		uint64_t start = is_code ? image_section_address(image, section) : 0;
		vec_push(sections, (struct range){start, is_code ? start + header.sh_size : 0, 0});
	}
}

/* Assembly routines often have no type. Neither have local labels and ARM's mapping symbols. NASM names a
 * local label after its function and a dot, and may give it a type. */
static bool names_code(const GElf_Sym *symbol, const char *name)
{
	if (!symbol->st_size && name[strcspn(name, ".@")] == '.')
		return false;
	int type = GELF_ST_TYPE(symbol->st_info);
	return type == STT_FUNC || type == STT_GNU_IFUNC || (type == STT_NOTYPE && name[0] != '$');
}

static void add_symbols(struct symtab *symtab, const struct elf_table *table)
{
	const struct image *image = table->image;
	const range_vec sections = table->code;
	const struct str names = table->names;
	uint64_t thumb_bit = image->machine == EM_ARM;
	const char *file = NULL;
	GElf_Sym symbol;
	for (int i = 1; gelf_getsym(table->entries, i, &symbol); i++) {
		if (GELF_ST_TYPE(symbol.st_info) == STT_FILE)
			file = symbol.st_name < names.len && names.ptr[symbol.st_name]
				       ? names.ptr + symbol.st_name
				       : NULL;
		struct range code =
			symbol.st_shndx < sections.len ? sections.data[symbol.st_shndx] : (struct range){0};
		uint64_t start = (symbol.st_value & ~thumb_bit) + (image->type == ET_REL ? code.start : 0);
		if (start >= code.end || !symbol.st_name || symbol.st_name >= names.len ||
		    !names_code(&symbol, names.ptr + symbol.st_name))
			continue;
		bool is_local = GELF_ST_BIND(symbol.st_info) == STB_LOCAL;
		bool is_static = is_local && GELF_ST_VISIBILITY(symbol.st_other) == STV_DEFAULT;
		size_t id = vec_push(
			&symtab->symbols,
			(struct elf_symbol){.name = names.ptr + symbol.st_name,
					    .file = is_static ? file : NULL,
					    .address = start,
					    .function = NO_ID,
					    .next_alias = NO_ID,
					    .is_local = is_local,
					    .is_weak = GELF_ST_BIND(symbol.st_info) == STB_WEAK,
					    .has_size = symbol.st_size > 0,
					    .is_chooser = GELF_ST_TYPE(symbol.st_info) == STT_GNU_IFUNC});
		uint64_t end = symbol.st_size ? start + MIN(symbol.st_size, code.end - start) : code.end;
		vec_push(&symtab->ranges, (struct range){start, end, (uint32_t)id});
	}
}

bool symtab_add(struct symtab *symtab, struct image *image, uint32_t type)
{
	GElf_Shdr header;
	for (Elf_Scn *section = NULL; image && (section = elf_nextscn(image->elf, section));) {
		if (!gelf_getshdr(section, &header) || header.sh_type != type)
			continue;
		Elf_Data *table = elf_getdata(section, NULL);
		struct str names = STR("");
		error_destroy(image_read_section(image, elf_getscn(image->elf, header.sh_link), &names));
		if (!table || !str_ends_with(names, STR("\0")))
			return false;
		vec_push(&symtab->unread, (struct elf_table){image, table, names, {0}});
		find_code(image, &vec_last(&symtab->unread).code);
		return true;
	}
	return false;
}

/* Prefers malloc to __libc_malloc and __GI___libc_malloc, and free to cfree. */
static bool is_better_alias(const struct elf_symbol *a, const struct elf_symbol *b)
{
	int order = COMPARE(b->has_size, a->has_size);
	if (!order)
		order = COMPARE(strspn(a->name, "_"), strspn(b->name, "_"));
	if (!order)
		order = COMPARE(a->is_local, b->is_local);
	if (!order)
		order = COMPARE(strcspn(a->name, "@"), strcspn(b->name, "@"));
	return (order ? order : strcmp(a->name, b->name)) < 0;
}

static void add_alias(struct elf_symbol *symbols, struct range *best, const struct range *alias)
{
	bool is_same_code = alias->end == best->end;
	if (is_better_alias(&symbols[alias->id], &symbols[best->id])) {
		symbols[alias->id].next_alias = is_same_code ? best->id : NO_ID;
		*best = *alias;
	} else if (is_same_code) {
		symbols[alias->id].next_alias = symbols[best->id].next_alias;
		symbols[best->id].next_alias = alias->id;
	}
}

void symtab_seal(struct symtab *symtab)
{
	vec_foreach (table, &symtab->unread)
		add_symbols(symtab, table);
	drop_tables(symtab);
	struct elf_symbol *symbols = symtab->symbols.data;
	range_vec *ranges = &symtab->ranges;
	ranges_sort(ranges);
	size_t kept = 0;
	uint64_t covered_to = 0;
	for (size_t i = 0; i < ranges->len;) {
		struct range best = ranges->data[i];
		while (++i < ranges->len && ranges->data[i].start == best.start)
			add_alias(symbols, &best, &ranges->data[i]);
		/* A symbol without a size reaches to the next one, unless it is a label within a function. */
		if (!symbols[best.id].has_size && best.start < covered_to)
			continue;
		if (!symbols[best.id].has_size && i < ranges->len)
			best.end = MIN(best.end, ranges->data[i].start);
		covered_to = MAX(covered_to, best.end);
		ranges->data[kept++] = best;
	}
	ranges->len = kept;
	ranges_seal(ranges);
}

struct elf_symbol *symtab_find(const struct symtab *symtab, uint64_t address)
{
	uint32_t id = ranges_find(&symtab->ranges, address);
	return id == NO_ID ? NULL : &symtab->symbols.data[id];
}

static bool is_public_name(struct symtab *symtab, struct str name)
{
	if (!symtab->public_names.items.len) {
		strset_add(&symtab->public_names, STR(""));
		vec_foreach (symbol, &symtab->symbols)
			if (!symbol->file && strncmp(symbol->name, "_Z", 2) != 0)
				strset_add(&symtab->public_names, str_from(symbol->name));
	}
	return strset_find(&symtab->public_names, name) != NO_ID;
}

/* The clones of a public function are local symbols too, and in C++ every file that uses it may have some. */
static bool is_static(struct symtab *symtab, const struct elf_symbol *symbol)
{
	if (!symbol->file)
		return false;
	struct str name = str_from(symbol->name), base = symbol_base_name(name);
	if (str_starts_with(name, STR("_Z")))
		return str_starts_with(name, STR("_ZL")) || str_find(name, STR("_GLOBAL__N"));
	return !is_rust_symbol(base) && (base.len == name.len || !is_public_name(symtab, base));
}

uint32_t symtab_function(struct symtab *symtab, struct elf_symbol *symbol, struct function_table *functions)
{
	if (symbol->function != NO_ID)
		return symbol->function;
	/* mold gives its PLT stubs symbols. */
	struct str name = str_from(symbol->name);
	if (str_strip_suffix(&name, STR("$plt")) || str_strip_suffix(&name, STR("$pltgot"))) {
		AUTO(free) char *stub = xasprintf("%.*s@plt", STR_ARG(symbol_base_name(name)));
		return symbol->function = function_table_add_symbol(functions, str_from(stub));
	}
	symbol->function = function_table_add_symbol(functions, name);
	if (is_static(symtab, symbol))
		symbol->function = function_table_add_local(functions, symbol->function, symbol->file, 0, 0);
	return symbol->function;
}

static bool unpack_xz(struct str packed, struct strbuf *out)
{
	enum { STEP = 256 << 10, MOST_MEMORY = 256 << 20 };
	lzma_stream stream = LZMA_STREAM_INIT;
	lzma_ret status = lzma_stream_decoder(&stream, MOST_MEMORY, 0);
	stream.next_in = (const uint8_t *)packed.ptr;
	stream.avail_in = packed.len;
	while (status == LZMA_OK && out->len < MIN(MAX_WHOLE_BYTES, packed.len * MAX_EXPANSION)) {
		vec_reserve(out, STEP);
		stream.next_out = (uint8_t *)out->data + out->len;
		stream.avail_out = STEP;
		status = lzma_code(&stream, LZMA_FINISH);
		out->len += STEP - stream.avail_out;
	}
	lzma_end(&stream);
	return status == LZMA_STREAM_END;
}

struct error *symtab_open_embedded(struct image *image, struct image **result)
{
	struct str packed = image_section_bytes(image, ".gnu_debugdata");
	if (!packed.len)
		return NULL;
	AUTO(free) char *name = xasprintf("%s: .gnu_debugdata", image->name);
	SCOPED(strbuf_deinit) struct strbuf plain = {0};
	if (!unpack_xz(packed, &plain))
		return error_new("%s: damaged compressed data", name);
	return image_from_memory(strbuf_str(&plain), name, result);
}
