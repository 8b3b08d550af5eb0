#include "unwind/flow/layout.h"

#include <dwarf.h>

#include "unwind/dwarf/cfi.h"

#define MAX_FRAME_BYTES (1 << 30)

struct layout layout_at_entry(const struct cpu *cpu)
{
	struct layout layout = {.cfa = {LOCATION_IS_REGISTER, cpu->stack_pointer, 0}};
	if (!cpu_has_link_register(cpu)) {
		layout.cfa.offset = cpu->word_size;
		layout.return_address = (struct location){LOCATION_AT_CFA, .offset = -cpu->word_size};
	}
	return layout;
}

static struct location at_slot(const struct cpu *cpu, int64_t slot)
{
	return (struct location){LOCATION_AT_CFA, .offset = (int32_t)(slot * cpu->word_size)};
}

bool layout_from_rule(const struct cpu *cpu, const struct rule *rule, struct layout *layout)
{
	if (rule->kind != RULE_OFFSETS)
		return false;
	*layout = (struct layout){.cfa = {LOCATION_IS_REGISTER, rule->cfa_register, rule->cfa_offset}};
	if (rule->return_slot)
		layout->return_address = at_slot(cpu, rule->return_slot);
	for (size_t i = 0; i < cpu->preserved_count; i++)
		if (rule->saved[i])
			layout->preserved[i] = at_slot(cpu, (int64_t)rule->return_slot + rule->saved[i]);
	return true;
}

/* The expression for reg + offset; if it is the CFA's, then for the word there plus the addend. */
static struct str write_expression(struct location location, const int32_t *addend, struct arena *arena)
{
	uint8_t code[] = {DW_OP_bregx, (uint8_t)location.reg, 0, DW_OP_const4s, 0, 0, 0, 0, DW_OP_plus};
	uint8_t rest[] = {DW_OP_deref, DW_OP_const4s, 0, 0, 0, 0, DW_OP_plus};
	memcpy(&code[4], &location.offset, sizeof location.offset);
	char *bytes = memcpy(arena_alloc(arena, sizeof code + sizeof rest), code, sizeof code);
	if (!addend)
		return (struct str){bytes, sizeof code};
	memcpy(&rest[2], addend, sizeof *addend);
	memcpy(bytes + sizeof code, rest, sizeof rest);
	return (struct str){bytes, sizeof code + sizeof rest};
}

static struct place place_of(struct location location, struct arena *arena)
{
	if (location.kind == LOCATION_AT_REGISTER)
		return (struct place){PLACE_AT_EXPRESSION,
				      .expression = write_expression(location, NULL, arena)};
	static const uint8_t kinds[] = {[LOCATION_SAME] = PLACE_UNTOUCHED,
					[LOCATION_IS_REGISTER] = PLACE_IS_REGISTER,
					[LOCATION_AT_CFA] = PLACE_AT_OFFSET};
	return (struct place){kinds[location.kind], (uint8_t)location.reg,
			      .offset = (uint64_t)location.offset};
}

struct rule layout_to_rule(const struct cpu *cpu, const struct layout *layout, struct arena *arena)
{
	struct row row = {0};
	if (layout->cfa.kind == LOCATION_AT_REGISTER)
		row.cfa = (struct place){PLACE_IS_EXPRESSION,
					 .expression =
						 write_expression(layout->cfa, &layout->cfa_addend, arena)};
	else
		row.cfa = place_of(layout->cfa, arena);
	row.registers[cpu->return_address] = place_of(layout->return_address, arena);
	for (size_t i = 0; i < cpu->preserved_count; i++)
		row.registers[cpu->preserved[i]] = place_of(layout->preserved[i], arena);
	return cfi_rule_of_row(cpu, &row, cpu->return_address, false, arena);
}

static struct value read_location(const struct state *state, struct value cfa, struct location location,
				  unsigned own)
{
	if (location.kind == LOCATION_SAME)
		return state->registers[own];
	struct value base = location.kind == LOCATION_AT_CFA ? cfa : state->registers[location.reg];
	base = value_plus(base, location.offset);
	return location.kind == LOCATION_IS_REGISTER ? base : state_load(state, base);
}

struct caller_values layout_read(const struct cpu *cpu, const struct layout *layout,
				 const struct state *state)
{
	struct caller_values caller = {0};
	caller.cfa = value_plus(read_location(state, caller.cfa, layout->cfa, 0), layout->cfa_addend);
	caller.return_address = read_location(state, caller.cfa, layout->return_address, cpu->return_address);
	for (size_t i = 0; i < cpu->preserved_count; i++)
		caller.preserved[i] =
			read_location(state, caller.cfa, layout->preserved[i], cpu->preserved[i]);
	return caller;
}

struct search {
	const struct cpu *cpu;
	const struct caller_values *caller;
	const struct state *state;
};

static bool distance(struct value from, struct value to, int32_t *offset)
{
	int64_t difference = (int64_t)((uint64_t)to.offset - (uint64_t)from.offset);
	*offset = (int32_t)difference;
	return same_origin(from, to) && difference > -MAX_FRAME_BYTES && difference < MAX_FRAME_BYTES;
}

static bool count_from(const struct search *search, unsigned reg, struct value value,
		       struct location *location)
{
	*location = (struct location){LOCATION_IS_REGISTER, (uint16_t)reg, 0};
	return distance(search->state->registers[reg], value, &location->offset);
}

static bool count_from_preserved(const struct search *search, struct value value, struct location *location)
{
	for (size_t i = 0; i < search->cpu->preserved_count; i++)
		if (count_from(search, search->cpu->preserved[i], value, location))
			return true;
	return false;
}

static bool count_from_any(const struct search *search, struct value value, struct location *location)
{
	if (count_from_preserved(search, value, location))
		return true;
	for (unsigned reg = 0; reg < search->cpu->program_counter; reg++)
		if (count_from(search, reg, value, location))
			return true;
	return false;
}

/* A sample's copy of the stack has nothing from under the stack pointer. */
static bool is_under_stack(const struct search *search, struct value address)
{
	struct value sp = search->state->registers[search->cpu->stack_pointer];
	return same_origin(sp, address) && address.offset < sp.offset;
}

static bool locate_word(const struct search *search, struct value address, struct location *location)
{
	if (is_under_stack(search, address))
		return false;
	*location = (struct location){.kind = LOCATION_AT_CFA};
	if (distance(search->caller->cfa, address, &location->offset))
		return true;
	if (!count_from(search, search->cpu->stack_pointer, address, location) &&
	    !count_from_any(search, address, location))
		return false;
	location->kind = LOCATION_AT_REGISTER;
	return true;
}

/* Finds the oldest word that holds the value, or if `addend` is not NULL, one that differs from it by that.
 */
static bool find_in_memory(const struct search *search, struct value value, struct location *location,
			   int32_t *addend)
{
	const struct state *state = search->state;
	for (size_t i = 0; i <= state->slot_count; i++) {
		struct value address = i ? state->slots[i - 1].address : value_source(value);
		struct value content = i ? state->slots[i - 1].content : state_load(state, address);
		if (!i && same_origin(address, state->highest_sp) &&
		    address.offset < state->highest_sp.offset)
			continue;
		int32_t difference;
		if (!distance(content, value, &difference) || (difference && !addend) ||
		    !locate_word(search, address, location) || (addend && location->kind == LOCATION_AT_CFA))
			continue;
		if (addend)
			*addend = difference;
		return true;
	}
	return false;
}

static bool has_frame_pointer(const struct search *search)
{
	const struct state *state = search->state;
	return same_value(state_load(state, state->registers[search->cpu->preserved[0]]),
			  search->caller->preserved[0]);
}

/* A scratch register comes last, since a callee may have overwritten it. */
static bool find_cfa(const struct search *search, bool avoids_frame_pointer, struct layout *layout)
{
	struct value cfa = search->caller->cfa;
	return (!avoids_frame_pointer && has_frame_pointer(search) &&
		count_from(search, search->cpu->preserved[0], cfa, &layout->cfa)) ||
	       count_from(search, search->cpu->stack_pointer, cfa, &layout->cfa) ||
	       count_from_preserved(search, cfa, &layout->cfa) ||
	       find_in_memory(search, cfa, &layout->cfa, &layout->cfa_addend) ||
	       count_from_any(search, cfa, &layout->cfa);
}

/* The stack comes first, since the routines of hand-written code overwrite what their callers saved there. */
static bool find_value(const struct search *search, struct value value, unsigned own,
		       struct location *location)
{
	if (find_in_memory(search, value, location, NULL))
		return true;
	if (!same_value(search->state->registers[own], value) && count_from_any(search, value, location) &&
	    !location->offset)
		return true;
	*location = (struct location){.kind = LOCATION_SAME};
	return own != search->cpu->program_counter && same_value(search->state->registers[own], value);
}

bool layout_find(const struct cpu *cpu, const struct caller_values *caller, const struct state *state,
		 bool avoids_frame_pointer, struct layout *layout)
{
	const struct search search = {cpu, caller, state};
	*layout = (struct layout){0};
	if (!find_cfa(&search, avoids_frame_pointer, layout) ||
	    !find_value(&search, caller->return_address, cpu->return_address, &layout->return_address))
		return false;
	for (size_t i = 0; i < cpu->preserved_count; i++)
		find_value(&search, caller->preserved[i], cpu->preserved[i], &layout->preserved[i]);
	return true;
}

bool layout_keeps_all(const struct cpu *cpu, const struct caller_values *caller, const struct state *state)
{
	struct location location;
	for (size_t i = 0; i < cpu->preserved_count; i++)
		if (!find_value(&(struct search){cpu, caller, state}, caller->preserved[i], cpu->preserved[i],
				&location))
			return false;
	return true;
}

static uint64_t register_of(struct location location, unsigned own)
{
	return location.kind == LOCATION_AT_CFA ? 0 : UINT64_C(1) << (location.kind ? location.reg : own);
}

uint64_t layout_depends_on(const struct cpu *cpu, const struct layout *layout)
{
	uint64_t mask = CHANGED_SLOTS | UINT64_C(1) << cpu->stack_pointer | UINT64_C(1) << cpu->preserved[0] |
			register_of(layout->cfa, 0) |
			register_of(layout->return_address, cpu->return_address);
	for (size_t i = 0; i < cpu->preserved_count; i++)
		mask |= register_of(layout->preserved[i], cpu->preserved[i]);
	return mask;
}
