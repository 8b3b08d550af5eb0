/* What a binary holds, by name: the questions of those who probe it, where binary.h answers by address. */
#pragma once

#include "binary/binary.h"
#include "binary/elf/plt.h"

/* Its code symbols, aliases too; and the stubs through which it calls other modules. It must have an image.
 */
const struct symtab *binary_code_symbols(struct binary *binary);
const struct plt *binary_stubs(struct binary *binary);

bool binary_has_debug_info(struct binary *binary);
/* Adds the name of each function of which a copy is inlined somewhere. This reads all its debug information,
 * so it adds none if there are more than `most_bytes` of that, and is then false. */
bool binary_list_inlined(struct binary *binary, uint64_t most_bytes, struct strset *names);

/* Appends the name of the variable that holds the address, as "name" or "name+0x28". False if none does. */
bool binary_name_variable(struct binary *binary, uint64_t address, struct strbuf *name);
