/* One ELF file's DWARF sections, opened through libdw. */
#pragma once

#include <elfutils/libdw.h>

#include "base/map.h"
#include "binary/dwarf/lines.h"

struct dwarf_file {
	struct image *image;	/* borrowed */
	struct image *sections; /* the same, or its plain copy: what libdw reads */
	Dwarf *dwarf;
	struct line_sections line_sections;
	struct map table_ids; /* by offset in .debug_line */
	VEC(struct line_table *) tables;
};

/* Gives the image its plain copy, inflated and relocated, if it needs one and has none yet. A split file's
 * sections end in .dwo. */
struct error *dwarf_make_plain(struct image *image, bool is_split);

struct error *dwarf_file_init(struct dwarf_file *file, struct image *image, bool is_split);
void dwarf_file_deinit(struct dwarf_file *file);

/* The line table of the unit whose root is `root`, or NULL. Its header is read now, and its rows later. */
struct line_table *dwarf_file_lines(struct dwarf_file *file, Dwarf_Die *root);

/* An attribute of the entry itself; 0 or NULL if it has none. */
uint64_t die_number(Dwarf_Die *die, unsigned attribute);
const char *die_text(Dwarf_Die *die, unsigned attribute);
