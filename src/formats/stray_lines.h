/* Counting the lines that a text reader skips, such as a tool's messages, to warn of them once. */
#pragma once

#include "profile/building/builder.h"

/* Zero-initialized is none. */
struct stray_lines {
	uint64_t count;
	uint64_t first; /* its line number */
};

static inline void stray_lines_add(struct stray_lines *strays, uint64_t line_number)
{
	if (!strays->count++ || line_number < strays->first)
		strays->first = line_number;
}

/* "PATH: skipped 3 lines that are not EXPECTED, the first at line 7". Nothing if there were none. */
void stray_lines_warn(const struct stray_lines *strays, struct builder *builder, const char *path,
		      const char *expected);
