#include "binary/contents.h"

#include <inttypes.h>

#include "binary/binary_private.h"
#include "binary/names/demangle.h"

const struct symtab *binary_code_symbols(struct binary *binary)
{
	return binary_symtab(binary);
}

const struct plt *binary_stubs(struct binary *binary)
{
	if (!binary->has_read_stubs && binary->image)
		plt_init(&binary->plt, binary->image, binary_symtab(binary));
	binary->has_read_stubs = true;
	plt_read_all(&binary->plt);
	return &binary->plt;
}

bool binary_has_debug_info(struct binary *binary)
{
	return image_has_section(binary_dwarf_image(binary), ".debug_info");
}

bool binary_list_inlined(struct binary *binary, uint64_t most_bytes, struct strset *names)
{
	struct image *image = binary_dwarf_image(binary);
	GElf_Shdr header;
	if (image && image_section(image, ".debug_info", &header) && header.sh_size > most_bytes)
		return false;
	if (binary_debug_info(binary))
		debug_info_list_inlined(binary->debug_info, binary_symtab(binary), &binary->functions, names);
	return true;
}

static const char *find_variable(const struct image *image, uint64_t address, uint64_t *offset)
{
	GElf_Shdr header;
	for (Elf_Scn *section = NULL; image && (section = elf_nextscn(image->elf, section));) {
		if (!gelf_getshdr(section, &header) ||
		    (header.sh_type != SHT_SYMTAB && header.sh_type != SHT_DYNSYM))
			continue;
		Elf_Data *table = elf_getdata(section, NULL);
		GElf_Sym symbol;
		for (int i = 1; table && gelf_getsym(table, i, &symbol); i++) {
			*offset = address - symbol.st_value;
			if (GELF_ST_TYPE(symbol.st_info) == STT_OBJECT && *offset < symbol.st_size)
				return elf_strptr(image->elf, header.sh_link, symbol.st_name);
		}
	}
	return NULL;
}

bool binary_name_variable(struct binary *binary, uint64_t address, struct strbuf *name)
{
	uint64_t offset = 0;
	binary_dwarf_image(binary);
	const char *symbol = find_variable(binary->debug, address, &offset)
				     ?: find_variable(binary->image, address, &offset);
	if (!symbol)
		return false;
	if (!demangle(str_from(symbol), name))
		strbuf_add(name, str_from(symbol));
	if (offset)
		strbuf_printf(name, "+0x%" PRIx64, offset);
	return true;
}
