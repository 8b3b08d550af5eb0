/* What the files behind debug_info.h share: units, their functions, and the calls inlined into those. */
#pragma once

#include "binary/dwarf/split.h"
#include "binary/elf/symtab.h"

/* A function's body, or a call that was inlined into it. Scopes are listed parents first. */
struct scope {
	Dwarf_Die die;
	uint32_t first_range, range_count; /* in the unit's `scope_ranges` */
	uint32_t end;			   /* one past its last descendant */
	uint32_t function;		   /* NO_ID until it is first named */
	struct source_place call;	   /* where its parent calls it; read along with the name */
	bool is_own_part;		   /* a piece that GCC split off its parent and then put back */
};

struct body {
	Dwarf_Die die;
	uint32_t scope; /* NO_ID until its scopes are read */
};

enum index_depth { NOT_INDEXED, INDEXED_TOP_LEVEL, INDEXED_FULLY };

struct unit {
	Dwarf_Off offset;
	bool is_open;
	Dwarf_Die root; /* in the split file, if there is one */
	struct split_unit *split;
	bool lacks_split_file;
	struct line_table *lines;

	enum index_depth indexed;
	VEC(struct body) bodies;
	range_vec body_ranges;
	VEC(struct scope) scopes;
	range_vec scope_ranges;
};

struct debug_info {
	struct locator *locator;
	struct dwarf_file main, common;
	struct image *common_image;
	bool has_listed_units;
	VEC(struct unit) units;
	range_vec unit_ranges;

	/* Both by the place in memory of an entry that describes a function. */
	struct map function_ids;
	struct map entry_ids; /* into `entries`: where a copy that was not inlined starts */
	u64_vec entries;
};

/* Appends an entry's ranges of live code, under `id`. `split` is NULL outside a split unit. */
void read_code_ranges(const struct debug_info *info, const struct split_unit *split, Dwarf_Die *die,
		      uint32_t id, range_vec *ranges);
/* Says what libdw last failed at. */
void warn_unreadable(struct debug_info *info, Dwarf_Off offset);

/* The scope of the function whose body holds `address`, or NO_ID. */
uint32_t unit_find_body(struct debug_info *info, struct unit *unit, uint64_t address);
/* The call inlined directly into `parent` that holds `address`, or NO_ID. */
uint32_t unit_find_inlined(const struct unit *unit, uint32_t parent, uint64_t address);

/* Follows an inlined or compiled copy of a function to the entry that all its copies share. */
Dwarf_Die die_origin(Dwarf_Die *die);
/* The function that a scope is a copy of, with the place of its declaration. */
uint32_t name_scope(struct debug_info *info, struct unit *unit, struct scope *scope,
		    const struct symtab *symtab, struct function_table *functions);
