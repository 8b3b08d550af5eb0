#include "binary/elf/relocate.h"

struct relocation_types {
	uint16_t machine;
	uint32_t absolute_64, absolute_32, relative;
};

static const struct relocation_types machines[] = {
	{EM_X86_64, R_X86_64_64, R_X86_64_32, R_X86_64_RELATIVE},
	{EM_AARCH64, R_AARCH64_ABS64, R_AARCH64_ABS32, R_AARCH64_RELATIVE},
};

static const struct relocation_types *types_of(const struct image *image)
{
	for (size_t i = 0; i < ARRAY_LEN(machines); i++)
		if (machines[i].machine == image->machine && image->is_64 && !image->swap)
			return &machines[i];
	return NULL;
}

bool can_relocate(const struct image *image)
{
	return types_of(image) != NULL;
}

static void store(char *copy, size_t size, uint64_t offset, const void *value, size_t width)
{
	if (offset < size && width <= size - offset)
		memcpy(copy + offset, value, width);
}

static void apply_table(struct image *image, Elf_Data *table, Elf_Data *symbols, char *copy, size_t size)
{
	const struct relocation_types *types = types_of(image);
	GElf_Rela relocation;
	GElf_Sym symbol;
	for (int i = 0; types && gelf_getrela(table, i, &relocation); i++) {
		if (!gelf_getsym(symbols, (int)GELF_R_SYM(relocation.r_info), &symbol))
			continue;
		uint64_t value = image_section_address(image, elf_getscn(image->elf, symbol.st_shndx)) +
				 symbol.st_value + (uint64_t)relocation.r_addend;
		uint32_t narrow = (uint32_t)value;
		if (GELF_R_TYPE(relocation.r_info) == types->absolute_64)
			store(copy, size, relocation.r_offset, &value, sizeof value);
		else if (GELF_R_TYPE(relocation.r_info) == types->absolute_32)
			store(copy, size, relocation.r_offset, &narrow, sizeof narrow);
	}
}

void relocate_section(struct image *image, Elf_Scn *section, char *copy, size_t size)
{
	GElf_Shdr header;
	for (Elf_Scn *table = NULL; (table = elf_nextscn(image->elf, table));)
		if (gelf_getshdr(table, &header) && header.sh_type == SHT_RELA &&
		    header.sh_info == elf_ndxscn(section))
			apply_table(image, elf_getdata(table, NULL),
				    elf_getdata(elf_getscn(image->elf, header.sh_link), NULL), copy, size);
}

void relocate_pointers(struct image *image, uint64_t address, char *copy, size_t size)
{
	const struct relocation_types *types = types_of(image);
	GElf_Shdr header;
	Elf_Data *table = elf_getdata(image_section(image, ".rela.dyn", &header), NULL);
	GElf_Rela relocation;
	for (int i = 0; types && gelf_getrela(table, i, &relocation); i++)
		if (GELF_R_TYPE(relocation.r_info) == types->relative)
			store(copy, size, relocation.r_offset - address, &relocation.r_addend,
			      sizeof relocation.r_addend);
}
