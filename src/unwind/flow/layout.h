/*
 * Where the caller's registers are. A `struct caller_values` says what they are, which is the same throughout
 * a function. A `struct layout` says where one instruction finds them, as a row of the unwind tables does.
 */
#pragma once

#include "base/arena.h"
#include "unwind/flow/state.h"

struct caller_values {
	struct value cfa, return_address, preserved[MAX_PRESERVED];
};

enum location_kind {
	LOCATION_SAME, /* in its own register, or nowhere */
	LOCATION_IS_REGISTER,
	LOCATION_AT_REGISTER,
	LOCATION_AT_CFA,
};

/* It has no padding, so that layouts compare as bytes. */
struct location {
	uint16_t kind; /* enum location_kind */
	uint16_t reg;
	int32_t offset;
};

struct layout {
	struct location cfa, return_address, preserved[MAX_PRESERVED];
	int32_t cfa_addend; /* to the word that a LOCATION_AT_REGISTER gives */
};

/* At the first instruction of a function. */
struct layout layout_at_entry(const struct cpu *cpu);
/* False unless it is a RULE_OFFSETS. */
bool layout_from_rule(const struct cpu *cpu, const struct rule *rule, struct layout *layout);
/* What the rule points to is put in `arena`. */
struct rule layout_to_rule(const struct cpu *cpu, const struct layout *layout, struct arena *arena);

struct caller_values layout_read(const struct cpu *cpu, const struct layout *layout,
				 const struct state *state);
/* False if the CFA or the return address is nowhere to be found. Where the function has set up a frame
 * pointer the CFA is counted from that, unless `avoids_frame_pointer`. */
bool layout_find(const struct cpu *cpu, const struct caller_values *caller, const struct state *state,
		 bool avoids_frame_pointer, struct layout *layout);
/* Whether each of the caller's preserved registers is somewhere. */
bool layout_keeps_all(const struct cpu *cpu, const struct caller_values *caller, const struct state *state);
/* What must stay as it is for the layout to hold, in the terms of state_apply(). */
uint64_t layout_depends_on(const struct cpu *cpu, const struct layout *layout);
