/* Names from a file's DWARF and symbol tables. */
#include "binary/binary.h"
#include "binary/sources.h"

static void *open_elf(const struct code_origin *origin)
{
	return origin->binary;
}

static void look_up(void *binary, struct symbol_query *queries, size_t count)
{
	binary_lookup(binary, queries, count);
}

static enum module_state module_state(void *binary)
{
	return binary_state(binary);
}

static const struct strset *warnings(void *binary)
{
	return binary_warnings(binary);
}

const struct symbol_source elf_source = {.kind = CODE_FILE,
					 .open = open_elf,
					 .lookup = look_up,
					 .module_state = module_state,
					 .warnings = warnings};
