/*
 * A unit's table of files and lines, DWARF 2 to 5.
 *
 * libdw has this too, but it decodes and sorts all rows even to name one file, which takes most of the time
 * of a large profile, and it mixes the rows of functions that the linker discarded in with the live ones.
 */
#pragma once

#include "binary/elf/image.h"

struct line_sections {
	const struct image *image;
	struct str lines, strings, line_strings;
};

struct line_table;

/* NULL if the header is damaged. `folder`, where the compiler ran, may be NULL. Both are borrowed. */
struct line_table *line_table_create(const struct line_sections *sections, uint64_t offset,
				     const char *folder);
void line_table_destroy(struct line_table *table);

/* A file's whole path, which lasts as long as the table; "" if it is unknown or `table` is NULL. */
const char *line_table_file(struct line_table *table, uint64_t index);

struct source_place {
	const char *file;
	uint32_t line;
};
/* "" and 0 if there is no row for the address, or `table` is NULL. */
struct source_place line_table_find(struct line_table *table, uint64_t address);
