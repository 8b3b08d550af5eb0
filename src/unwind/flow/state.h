/*
 * What is known of the registers and the stack at an instruction, without running it.
 *
 * A value is some unknown number, its "origin", plus a constant. The origins are what the registers held
 * where the analysis started, what memory held then, and the results of other instructions.
 */
#pragma once

#include "unwind/cpu.h"

#define MAX_SLOTS 24

enum origin_kind {
	ORIGIN_UNKNOWN, /* equal to nothing */
	ORIGIN_ZERO,
	ORIGIN_REGISTER,
	ORIGIN_MEMORY,	 /* the word at that register + first */
	ORIGIN_INDIRECT, /* the word at that word + second */
	ORIGIN_RESULT,	 /* what the instruction numbered `first` put in that register */
};

union origin {
	struct {
		uint64_t kind : 3, reg : 6;
		int64_t first : 28, second : 27;
	};
	uint64_t bits;
};

struct value {
	union origin origin;
	int64_t offset;
};

/* A word that was stored on the stack. */
struct slot {
	struct value address, content;
};

struct state {
	struct value registers[SNAPSHOT_REGISTERS];
	struct value highest_sp; /* what the stack held under this at the start is gone */
	size_t slot_count;
	struct slot slots[MAX_SLOTS]; /* oldest first */
};

static inline bool same_origin(struct value a, struct value b)
{
	return a.origin.bits == b.origin.bits && a.origin.kind != ORIGIN_UNKNOWN;
}

static inline bool same_value(struct value a, struct value b)
{
	return same_origin(a, b) && a.offset == b.offset;
}

static inline struct value value_plus(struct value value, int64_t offset)
{
	value.offset = value.origin.kind ? (int64_t)((uint64_t)value.offset + (uint64_t)offset) : 0;
	return value;
}

/* Where memory held the value's origin when the analysis started; unknown if it did not. */
struct value value_source(struct value value);

/* Each register holds its own origin. */
void state_init(struct state *state);
/* Unknown if the word is out of the analysis's reach. */
struct value state_load(const struct state *state, struct value address);

/* In the result of state_apply(), beside a bit for each register. */
#define CHANGED_SLOTS (UINT64_C(1) << SNAPSHOT_REGISTERS)

/* `number` tells the instruction from all others. Gives what may have changed. */
uint64_t state_apply(struct state *state, const struct cpu *cpu, const struct instruction *instruction,
		     uint32_t number);
/* Keeps only what also holds in `other`. True if that is less than before. */
bool state_meet(struct state *state, const struct state *other);
