#include "binary/elf/plt.h"

#include "base/map.h"
#include "binary/names/demangle.h"

static const char *const stub_sections[] = {".plt", ".plt.sec", ".plt.got", ".iplt"};

struct plt_reader {
	struct plt *plt;
	struct image *image;
	struct map stubs_by_slot; /* from the GOT slot that a stub jumps through */
};

static size_t add_stub(struct plt *plt, uint64_t start, uint64_t size)
{
	size_t id = vec_push(&plt->targets, (struct stub_target){0});
	vec_push(&plt->stubs, (struct range){start, start + size, (uint32_t)id});
	return id;
}

/* `operand` is the displacement that ends the instruction which reads the stub's slot. */
static void add_x86_stub(struct plt_reader *reader, uint64_t start, struct str stub, const char *operand)
{
	struct cursor cursor = image_cursor(reader->image, ".plt", str_between(operand, str_end(stub)));
	uint64_t next = start + (uint64_t)(operand - stub.ptr) + sizeof(uint32_t);
	uint64_t slot = next + (uint64_t)(int32_t)cursor_u32(&cursor);
	*map_slot(&reader->stubs_by_slot, slot) = (uint32_t)add_stub(reader->plt, start, stub.len);
}

/* With lld's -z retpolineplt, each stub loads its slot into r11, and all go through one thunk in the header.
 */
static bool find_retpoline_stubs(struct plt_reader *reader, uint64_t start, struct str code)
{
	enum { BOUND_HEADER = 32, BOUND_STUB = 16, LAZY_HEADER = 48, LAZY_STUB = 32, THUNK_BYTES = 16 };
	const struct str load = STR("\x4c\x8b\x1d"), thunk = STR("\x4c\x89\x1c\x24\xc3");
	bool is_lazy = str_starts_with(str_skip(code, LAZY_HEADER - THUNK_BYTES), thunk);
	if (!is_lazy && !str_starts_with(str_skip(code, BOUND_HEADER - THUNK_BYTES), thunk))
		return false;
	size_t header = is_lazy ? LAZY_HEADER : BOUND_HEADER, size = is_lazy ? LAZY_STUB : BOUND_STUB;
	size_t id = add_stub(reader->plt, start, header);
	reader->plt->targets.data[id].name = "retpoline";
	for (size_t at = header; at < code.len; at += size) {
		struct str stub = str_head(str_skip(code, at), size);
		if (str_starts_with(stub, load))
			add_x86_stub(reader, start + at, stub, stub.ptr + load.len);
	}
	return true;
}

/* Linkers differ in the order and size of stubs, but each holds one `jmp *slot(%rip)`. */
static void find_x86_stubs(struct plt_reader *reader, const char *section)
{
	enum { JUMP_BYTES = 6, SHORT_STUB = 8, LONG_STUB = 16 };
	GElf_Shdr header;
	struct str code = image_section_bytes(reader->image, section);
	if (!image_section(reader->image, section, &header) ||
	    find_retpoline_stubs(reader, header.sh_addr, code))
		return;
	size_t size = str_starts_with(str_skip(code, JUMP_BYTES), STR("\x66\x90")) ? SHORT_STUB : LONG_STUB;
	for (size_t at = 0; at < code.len; at += size) {
		struct str stub = str_head(str_skip(code, at), size);
		const char *jump = str_find(stub, STR("\xff\x25"));
		if (jump)
			add_x86_stub(reader, header.sh_addr + at, stub, jump + 2);
	}
}

/* Each stub loads its slot by `adrp x16` and `ldr x17`. Branch protection adds an instruction before or
 * after. */
static void find_arm64_stubs(struct plt_reader *reader, const char *section)
{
	enum { PAGE_BITS = 12, PLAIN_STUB = 16, PROTECTED_STUB = 24 };
	const uint32_t bti = 0xd503245f, push = 0xa9bf7bf0, jump = 0xd61f0220;
	GElf_Shdr header;
	if (!image_section(reader->image, section, &header))
		return;
	struct cursor code =
		image_cursor(reader->image, section, image_section_bytes(reader->image, section));
	for (uint32_t before = 0, word; code.left && !code.failed; before = word) {
		uint64_t address = header.sh_addr + code.offset;
		word = cursor_u32(&code);
		if ((word & 0x9f00001f) != 0x90000010 || before == push)
			continue;
		uint64_t pages = (uint64_t)((int32_t)(word << 8) >> 13) << 2 | (word >> 29 & 3);
		uint64_t slot = (((address >> PAGE_BITS) + pages) << PAGE_BITS) +
				(cursor_u32(&code) >> 10 & 0xfff) * 8;
		cursor_skip(&code, sizeof word);
		bool is_plain = cursor_u32(&code) == jump && before != bti;
		*map_slot(&reader->stubs_by_slot, slot) =
			(uint32_t)add_stub(reader->plt, address - (before == bti ? sizeof word : 0),
					   is_plain ? PLAIN_STUB : PROTECTED_STUB);
	}
}

/* Elsewhere the stubs follow a header, in the order of their relocations. */
static void find_ordered_stubs(struct plt_reader *reader)
{
	static const struct {
		uint16_t machine, header, size;
	} layouts[] = {{EM_386, 16, 16}, {EM_ARM, 20, 12}, {EM_RISCV, 32, 16}};
	GElf_Shdr header;
	size_t len = image_section_bytes(reader->image, ".plt").len;
	for (size_t i = 0; i < ARRAY_LEN(layouts); i++)
		if (layouts[i].machine == reader->image->machine &&
		    image_section(reader->image, ".plt", &header))
			for (size_t at = layouts[i].header; at < len; at += layouts[i].size)
				add_stub(reader->plt, header.sh_addr + at, layouts[i].size);
}

static bool read_relocation(Elf_Data *table, int index, GElf_Rela *relocation)
{
	GElf_Rel plain;
	if (table->d_type == ELF_T_RELA)
		return gelf_getrela(table, index, relocation);
	if (!gelf_getrel(table, index, &plain))
		return false;
	*relocation = (GElf_Rela){plain.r_offset, plain.r_info, 0};
	return true;
}

static struct stub_target read_target(const struct plt_reader *reader, Elf_Scn *symbols,
				      const GElf_Rela *relocation)
{
	if (!GELF_R_SYM(relocation->r_info)) {
		const struct elf_symbol *chooser =
			symtab_find(reader->plt->symtab, (uint64_t)relocation->r_addend);
		return (struct stub_target){chooser ? chooser->name : NULL, false};
	}
	GElf_Shdr header;
	GElf_Sym symbol;
	if (!gelf_getshdr(symbols, &header) ||
	    !gelf_getsym(elf_getdata(symbols, NULL), (int)GELF_R_SYM(relocation->r_info), &symbol))
		return (struct stub_target){0};
	return (struct stub_target){elf_strptr(reader->image->elf, header.sh_link, symbol.st_name),
				    symbol.st_shndx == SHN_UNDEF};
}

/* These come first in .rela.dyn and name nothing. A large library has hundreds of thousands. */
static int count_relative_relocations(const struct image *image)
{
	AUTO_VEC u64_vec counts = {0};
	image_dynamic_values(image, DT_RELACOUNT, &counts);
	return counts.len && counts.data[0] < INT32_MAX ? (int)counts.data[0] : 0;
}

static void name_stubs(struct plt_reader *reader, const char *section_name, int first)
{
	GElf_Shdr header;
	Elf_Scn *section = image_section(reader->image, section_name, &header);
	Elf_Data *table = section ? elf_getdata(section, NULL) : NULL;
	GElf_Rela relocation;
	bool by_slot = reader->image->machine == EM_X86_64 || reader->image->machine == EM_AARCH64;
	for (int i = first; table && read_relocation(table, i, &relocation); i++) {
		if (by_slot && GELF_R_TYPE(relocation.r_info) == R_X86_64_RELATIVE)
			continue;
		uint32_t stub = by_slot ? map_get(&reader->stubs_by_slot, relocation.r_offset) : (uint32_t)i;
		if (stub < reader->plt->targets.len)
			reader->plt->targets.data[stub] = read_target(
				reader, elf_getscn(reader->image->elf, header.sh_link), &relocation);
	}
}

static void read_stubs(struct plt *plt)
{
	struct plt_reader reader = {.plt = plt, .image = plt->image};
	if (plt->image->machine == EM_X86_64) {
		for (size_t i = 0; i < ARRAY_LEN(stub_sections); i++)
			find_x86_stubs(&reader, stub_sections[i]);
		name_stubs(&reader, ".rela.dyn", count_relative_relocations(plt->image));
	} else if (plt->image->machine == EM_AARCH64) {
		for (size_t i = 0; i < ARRAY_LEN(stub_sections); i++)
			find_arm64_stubs(&reader, stub_sections[i]);
	} else {
		find_ordered_stubs(&reader);
	}
	name_stubs(&reader, ".rela.plt", 0);
	name_stubs(&reader, ".rel.plt", 0);
	ranges_seal(&plt->stubs);
	map_deinit(&reader.stubs_by_slot);
	plt->unread_sections.len = 0;
}

void plt_init(struct plt *plt, struct image *image, const struct symtab *symtab)
{
	*plt = (struct plt){.image = image, .symtab = symtab};
	GElf_Shdr header;
	for (size_t i = 0; i < ARRAY_LEN(stub_sections); i++)
		if (image_section(image, stub_sections[i], &header))
			vec_push(&plt->unread_sections,
				 (struct range){header.sh_addr, header.sh_addr + header.sh_size, 0});
	ranges_seal(&plt->unread_sections);
}

void plt_deinit(struct plt *plt)
{
	vec_deinit(&plt->unread_sections);
	vec_deinit(&plt->stubs);
	vec_deinit(&plt->targets);
}

struct stub_target plt_target(struct plt *plt, uint64_t address)
{
	if (ranges_at(&plt->unread_sections, address))
		read_stubs(plt);
	uint32_t stub = ranges_find(&plt->stubs, address);
	return stub == NO_ID ? (struct stub_target){0} : plt->targets.data[stub];
}

uint32_t plt_function(struct plt *plt, uint64_t address, struct function_table *functions)
{
	const char *target = plt_target(plt, address).name;
	if (!target)
		return NO_ID;
	AUTO(free)
	char *symbol = xasprintf("%.*s@plt", STR_ARG(symbol_base_name(str_from(target))));
	return function_table_add_symbol(functions, str_from(symbol));
}

void plt_read_all(struct plt *plt)
{
	if (plt->unread_sections.len)
		read_stubs(plt);
}
