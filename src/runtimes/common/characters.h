/* The strings of runtimes, which hold each character in the same number of bytes. */
#pragma once

#include "runtimes/common/memory.h"

/* Appends, as UTF-8, `count` characters of `width` bytes: 1 is Latin-1, 2 UTF-16 and 4 UTF-32. */
bool add_characters(struct strbuf *text, struct target_memory *memory, uint64_t address, size_t count,
		    unsigned width);
