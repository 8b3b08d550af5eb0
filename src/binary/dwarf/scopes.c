/* Finding the function at an address within a unit, and the calls that were inlined there. */
#include <dwarf.h>

#include "binary/dwarf/units.h"
#include "binary/dwarf/walk.h"

static void note_entry(struct debug_info *info, Dwarf_Die *die, uint64_t address)
{
	uint32_t *id = map_slot(&info->entry_ids, (uintptr_t)die_origin(die).addr);
	if (*id == NO_ID)
		*id = (uint32_t)vec_push(&info->entries, address);
}

static void add_body(struct debug_info *info, struct unit *unit, Dwarf_Die *die)
{
	if (!dwarf_hasattr(die, DW_AT_low_pc) && !dwarf_hasattr(die, DW_AT_ranges))
		return;
	size_t first = unit->body_ranges.len;
	read_code_ranges(info, unit->split, die, (uint32_t)unit->bodies.len, &unit->body_ranges);
	if (unit->body_ranges.len == first)
		return;
	vec_push(&unit->bodies, (struct body){*die, NO_ID});
	note_entry(info, die, unit->body_ranges.data[first].start);
}

/* Nearly all bodies stand at the top or in namespaces, so the first pass skips everything else. Nested
 * functions, and some lambdas and Rust methods, take the second. */
static void index_deeper(struct debug_info *info, struct unit *unit)
{
	bool everywhere = ++unit->indexed == INDEXED_FULLY;
	unit->bodies.len = unit->body_ranges.len = 0;
	struct walk walk = walk_below(&unit->root);
	for (bool descend = true; walk_next(&walk, descend);) {
		int tag = dwarf_tag(&walk.die);
		if (tag == DW_TAG_subprogram)
			add_body(info, unit, &walk.die);
		descend = everywhere || tag == DW_TAG_namespace || tag == DW_TAG_module;
	}
	if (walk.failed)
		warn_unreadable(info, dwarf_dieoffset(&walk.die));
	ranges_seal(&unit->body_ranges);
}

static uint32_t add_scope(const struct debug_info *info, struct unit *unit, Dwarf_Die *die)
{
	struct scope scope = {
		.die = *die, .first_range = (uint32_t)unit->scope_ranges.len, .function = NO_ID};
	read_code_ranges(info, unit->split, die, 0, &unit->scope_ranges);
	scope.range_count = (uint32_t)unit->scope_ranges.len - scope.first_range;
	return (uint32_t)vec_push(&unit->scopes, scope);
}

struct open_scope {
	uint32_t scope;
	size_t depth;
};

static uint32_t read_scopes(struct debug_info *info, struct unit *unit, Dwarf_Die *body)
{
	AUTO_VEC VEC(struct open_scope) open = {0};
	uint32_t outermost = add_scope(info, unit, body);
	vec_push(&open, (struct open_scope){outermost, 0});
	struct walk walk = walk_below(body);
	for (bool descend = true; walk_next(&walk, descend);) {
		while (vec_last(&open).depth >= walk.depth)
			unit->scopes.data[vec_pop(&open).scope].end = (uint32_t)unit->scopes.len;
		int tag = dwarf_tag(&walk.die);
		if (tag == DW_TAG_inlined_subroutine)
			vec_push(&open, (struct open_scope){add_scope(info, unit, &walk.die), walk.depth});
		descend = tag != DW_TAG_subprogram;
	}
	vec_foreach (unclosed, &open)
		unit->scopes.data[unclosed->scope].end = (uint32_t)unit->scopes.len;
	if (walk.failed)
		warn_unreadable(info, dwarf_dieoffset(&walk.die));
	return outermost;
}

uint32_t unit_find_body(struct debug_info *info, struct unit *unit, uint64_t address)
{
	uint32_t found;
	while ((found = ranges_find(&unit->body_ranges, address)) == NO_ID) {
		if (unit->indexed == INDEXED_FULLY)
			return NO_ID;
		index_deeper(info, unit);
	}
	struct body *body = &unit->bodies.data[found];
	if (body->scope == NO_ID)
		body->scope = read_scopes(info, unit, &body->die);
	return body->scope;
}

uint32_t unit_find_inlined(const struct unit *unit, uint32_t parent, uint64_t address)
{
	const struct scope *scopes = unit->scopes.data;
	for (uint32_t child = parent + 1; child < scopes[parent].end; child = scopes[child].end)
		for (uint32_t i = 0; i < scopes[child].range_count; i++)
			if (range_holds(&unit->scope_ranges.data[scopes[child].first_range + i], address))
				return child;
	return NO_ID;
}
