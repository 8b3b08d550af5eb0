/* An unwinder, and the frames that it has found so far. */
#pragma once

#include "profile/profile.h"
#include "unwind/code_map.h"

enum unwind_method { BY_RULE, BY_EXPRESSION, BY_POINTER, BY_INSTRUCTIONS, UNWIND_METHOD_COUNT };

struct frame_place {
	uint64_t sp;
	uint64_t return_slot; /* where the address of this frame's code was read, or 0 if not from such a slot
			       */
};

/* A register other than the stack pointer that a frame's CFA was counted from. */
struct base_read {
	uint64_t value, slot; /* the second is 0 if no callee had saved it */
	uint32_t frame;
	uint8_t number;
};

struct unwinder {
	/* The frames of the last stack, innermost first. */
	id_vec sites;
	VEC(struct frame_place) places;
	/* The outermost frame that no plain call leads from: the innermost one, one that a signal
	 * interrupted, or the first on another stack. Each frame after it has a return slot. */
	size_t last_break;
	uint64_t frames_by[UNWIND_METHOD_COUNT]; /* in all stacks so far */
	enum obstacle obstacle;			 /* after END_NO_RULE */

	/* Private. */
	struct cached_code *cache;
	struct machine machine;
	struct rule rule;	   /* of the outermost frame so far */
	bool is_stopped;	   /* that frame is at an instruction, not in a call */
	enum call_evidence needed; /* of the step that is being taken */
	size_t first_plain;	   /* from this frame on, each step was by a RULE_OFFSETS */
	VEC(struct base_read) bases;
	unsigned descents_left;
	struct goroutine goroutine;
	uint64_t callback_cfa; /* see rule.is_callback; 0 outside one */
};
