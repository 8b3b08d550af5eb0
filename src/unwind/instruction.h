/*
 * What one machine instruction does to the general registers, the stack and the flow of control, in terms
 * that fit any CPU. Each CPU has a decoder that gives these, and nothing else reads its instructions.
 *
 * A decoder need be exact only for what moves whole words about: pushes and pops, loads and stores at a
 * constant offset from a register, copies, and additions. Of any other instruction it is enough to say which
 * general registers it overwrites. Registers have their DWARF numbers.
 */
#pragma once

#include "base/str.h"

#define NO_REGISTER 0xff
#define MAX_EFFECTS 4

/* A `base` of NO_REGISTER counts as 0, so that `offset` is a constant or an address in the file. */
enum effect_kind {
	EFFECT_COPY,	 /* reg = base + offset */
	EFFECT_LOAD,	 /* reg = the word at base + offset */
	EFFECT_STORE,	 /* the word at base + offset = reg, or something else if that is NO_REGISTER */
	EFFECT_ADD,	 /* reg = base + other, or plus something else if that is NO_REGISTER */
	EFFECT_SUBTRACT, /* reg = base - other */
	EFFECT_COMPARE,	 /* of base with other, for a branch that follows at once */
};

struct effect {
	uint8_t kind; /* enum effect_kind */
	uint8_t reg, base, other;
	int64_t offset;
};

enum flow {
	FLOW_NEXT,
	FLOW_PADDING, /* the same, for an instruction that fills the gaps between pieces of code */
	FLOW_BRANCH,  /* to the target, or to the next instruction */
	FLOW_BRANCH_IF_EQUAL,
	FLOW_BRANCH_IF_UNEQUAL,
	FLOW_JUMP,
	FLOW_CALL,   /* its effects leave out the return address, and all that the callee does */
	FLOW_RETURN, /* its effects leave the stack pointer as the caller finds it */
	FLOW_TRAP,   /* nothing follows */
};

static inline bool flow_is_jump(enum flow flow)
{
	return flow >= FLOW_BRANCH && flow <= FLOW_JUMP;
}

/* Whether the next instruction can follow. */
static inline bool flow_goes_on(enum flow flow)
{
	return flow < FLOW_JUMP || flow == FLOW_CALL;
}

struct instruction {
	uint8_t length;
	uint8_t flow; /* enum flow */
	/* The register that holds the target after the effects, or NO_REGISTER if `target` is it. For a
	 * target in memory, x86 loads cpu.return_address, which is no real register there. */
	uint8_t via;
	uint8_t effect_count;
	uint64_t target;
	struct effect effects[MAX_EFFECTS]; /* one after another */
	uint64_t overwritten;		    /* bit n: after those, register n gets some other value */
};

static inline void instruction_add(struct instruction *instruction, enum effect_kind kind, uint8_t reg,
				   uint8_t base, int64_t offset)
{
	instruction->effects[instruction->effect_count++] =
		(struct effect){kind, reg, base, NO_REGISTER, offset};
}

/* For the effects that take two registers. */
static inline void instruction_add_pair(struct instruction *instruction, enum effect_kind kind, uint8_t reg,
					uint8_t base, uint8_t other)
{
	instruction->effects[instruction->effect_count++] = (struct effect){kind, reg, base, other, 0};
}
