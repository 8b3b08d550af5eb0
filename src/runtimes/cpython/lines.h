/* The line tables of code objects, in each of the three formats that CPython has had since 3.9. */
#pragma once

#include "base/str.h"
#include "base/vec.h"

struct python_line {
	uint32_t offset; /* of the first instruction that is on this line, in bytes */
	uint32_t line;
};

struct python_lines {
	VEC(struct python_line) starts; /* ascending */
	uint32_t end;			/* of the instructions, or in 3.9 a bound on that */
};

/* An instruction without a line of its own takes that of the one before. */
void python_lines_decode(struct python_lines *lines, struct str table, unsigned minor, uint32_t first_line);
uint32_t python_lines_find(const struct python_lines *lines, int32_t offset);
