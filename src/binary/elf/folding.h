/*
 * Identical code folding: a linker or compiler keeps one copy of functions whose code is equal. An address in
 * that copy cannot say which of them was called, so it is named after all: "rare | really_hot".
 */
#pragma once

#include "binary/elf/symtab.h"

/* That function, or NO_ID unless different functions share the code at `address`. */
uint32_t folded_function(struct symtab *symtab, uint64_t address, struct function_table *functions);
/* GNU ld cannot fold code; lld, mold and gold can. The image may be NULL. */
bool is_by_folding_linker(struct image *image);
