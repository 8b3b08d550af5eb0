/*
 * Finds a frame's caller by reading ahead from its instruction until the code returns.
 *
 * Generated code has no unwind tables, and what a runtime knows of a frame holds only between its prologue
 * and its epilogue. Unlike the unwinder's analysis of whole functions, this needs no function's start, and so
 * also serves the stubs that are entered in many places. It follows one path, so the runtime checks the
 * result.
 */
#pragma once

#include "base/map.h"
#include "runtimes/common/memory.h"
#include "unwind/runtime_step.h"

/* In terms of the registers at the first instruction. */
struct traced_value {
	enum { VALUE_UNKNOWN, VALUE_IS, VALUE_AT } kind; /* is, or is stored at, the base plus the offset */
	uint8_t base;
	int64_t offset;
};

enum way_end {
	WAY_NONE,
	WAY_RETURN,
	WAY_JUMP,  /* out of the code, or through a register */
	WAY_FRAME, /* the end of the prologue */
};

struct way_out {
	enum way_end end;
	struct traced_value pc, sp, frame_pointer; /* the caller's */
};

struct way_request {
	uint64_t pc;
	uint64_t start, end; /* of the code */
	/* Unless 0: from this address on the frame has this size, with the caller's frame pointer and the
	 * return address at its top. */
	uint64_t framed_at, frame_bytes;
	unsigned most_instructions;
	bool is_straight;  /* takes no branch, and ends at a call: for finding out whether this is an epilogue
			    */
	bool links_frames; /* no call is made before the frame pointer is set, so each of those ends a path */
	bool jump_returns; /* a jump through a register goes to the caller, and is no tail call */
};

/* Those found so far, by pc. Zero-initialized is empty. */
struct ways_out {
	VEC(struct way_out) all;
	struct map by_pc;
};

void ways_out_deinit(struct ways_out *ways);
/* A return is preferred to a jump. For one pc, the request must always be the same. */
struct way_out ways_out_find(struct ways_out *ways, const struct cpu *cpu, struct target_memory *memory,
			     struct way_request request);

/* These fill in the step's caller. */
enum step_result way_out_take(const struct way_out *way, struct runtime_step *step);
/* For a frame that ends at `top`, with the caller's frame pointer and the return address. */
enum step_result step_over_frame(struct runtime_step *step, uint64_t top);

/* False where it is unknown. */
bool step_register(struct runtime_step *step, unsigned number, uint64_t *value);

static inline bool step_frame_pointer(struct runtime_step *step, uint64_t *value)
{
	return step_register(step, step->machine->cpu->preserved[0], value);
}

/* 0 if the stack's copy lacks it. */
static inline uint64_t step_word(struct runtime_step *step, uint64_t address)
{
	uint64_t word;
	return stack_memory_read(&step->machine->memory, address, &word) ? word : 0;
}

/* Whether the frame had given the frame pointer back, or never taken it. */
static inline bool way_out_keeps_frame_pointer(const struct way_out *way)
{
	return way->frame_pointer.kind == VALUE_IS;
}
