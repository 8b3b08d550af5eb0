/*
 * A unit whose entries are in a .dwo file (-gsplit-dwarf) or a package of those, and whose addresses stayed
 * with its skeleton.
 *
 * libdw can join the two, but only by opening and mapping the file itself, at a path that the target chose.
 */
#pragma once

#include "binary/dwarf/file.h"
#include "binary/locate/locate.h"
#include "binary/names/ranges.h"

struct split_unit {
	struct image *image;
	struct dwarf_file file;
	Dwarf_Die root;
	Dwarf_Half version;
	uint8_t address_size, offset_size;
	bool has_broken_references;
	uint64_t base_address;
	struct str addresses, range_lists;
};

/* `image` holds the skeleton. */
struct error *split_unit_create(struct locator *locator, struct image *image, Dwarf_Die *skeleton,
				struct split_unit **result);
void split_unit_destroy(struct split_unit *unit);
DEFINE_AUTO(split_unit_destroy, struct split_unit *)

/* Appends the ranges of an entry of the unit, under `id`. */
void split_unit_ranges(const struct split_unit *unit, Dwarf_Die *die, uint32_t id, range_vec *ranges);
