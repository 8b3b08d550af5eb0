/*
 * The DWARF of one module. Opening it lists the compilation units' ranges. A unit's functions and lines are
 * decoded when an address first lands in it, and a function's inlined calls likewise.
 */
#pragma once

#include "binary/elf/symtab.h"
#include "binary/locate/locate.h"

struct debug_info;

/* The image and the locator, which also takes the warnings, must outlive it. */
struct error *debug_info_create(struct image *image, struct locator *locator, struct debug_info **result);
void debug_info_destroy(struct debug_info *info);

/* Appends the frames at `address`, outermost first; none if no unit covers it. `symtab` and `functions` must
 * be the same each time. */
void debug_info_lookup(struct debug_info *info, uint64_t address, struct symtab *symtab,
		       struct function_table *functions, symbol_frame_vec *frames);

/* Adds the name of each function that is inlined anywhere. */
void debug_info_list_inlined(struct debug_info *info, const struct symtab *symtab,
			     struct function_table *functions, struct strset *names);

struct debug_survey {
	unsigned version; /* the highest */
	size_t units, missing_split_units;
	bool has_inlined_calls;
};
/* Reads all units' headers, and as much more as it takes to find an inlined call. */
struct debug_survey debug_info_survey(struct debug_info *info);
