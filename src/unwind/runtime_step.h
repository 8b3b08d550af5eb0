/* How a language's runtime leads the unwinder through frames that only it understands. */
#pragma once

#include "unwind/machine.h"

enum step_result {
	STEP_TAKEN,
	STEP_DECLINED,	 /* the frame pointer is all there is to try */
	STEP_FAILED,	 /* not even that can be trusted */
	STEP_UNREADABLE, /* the stack's copy lacks a word; the step may be tried again with more */
};

struct runtime_step {
	/* The frame. Reading its registers and its stack is all that may be done to the machine. */
	struct machine *machine;
	bool is_stopped; /* at an instruction, not in a call */
	uint32_t site;	 /* may be replaced, whatever the result, by one that says what runs in the frame */

	/* Its caller. */
	uint64_t pc, sp;
	uint64_t return_slot;	     /* where `pc` was read; 0 if from a register */
	uint64_t frame_pointer_slot; /* 0 if the register still has the caller's value */
};
