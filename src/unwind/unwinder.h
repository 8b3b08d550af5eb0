/*
 * Registers and stack bytes in, frames and a reason for stopping out.
 *
 * The unwinder knows no files or processes. It asks a `code_map` once about each address, and from then on
 * touches only its cache and the stack.
 */
#pragma once

#include "profile/profile.h"
#include "unwind/analyst.h"
#include "unwind/runtime_step.h"

struct code {
	uint32_t site; /* the map's own name for the address, which is all that the unwinder gives back */
	struct rule rule;
};

struct code_map {
	/* False if no code is mapped at the address; `site` is still set. */
	bool (*find)(void *context, uint64_t address, struct code *code);
	void *context;
	/* Not 0. Two maps of one generation must agree wherever both have code. */
	uint32_t generation;
	/* For the frames to whose code `find` gave RULE_RUNTIME. */
	enum step_result (*step)(void *context, struct runtime_step *step);
	/* For those with RULE_NONE. */
	struct analyst analyst;
};

enum unwind_method { BY_RULE, BY_EXPRESSION, BY_POINTER, BY_INSTRUCTIONS, UNWIND_METHOD_COUNT };

struct frame_place {
	uint64_t sp;
	uint64_t return_slot; /* where the address of this frame's code was read, or 0 if not from such a slot
			       */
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
	unsigned descents_left;
};

void unwinder_init(struct unwinder *unwinder);
void unwinder_deinit(struct unwinder *unwinder);

/* There is always at least one frame. */
enum stack_end unwind(struct unwinder *unwinder, const struct cpu *cpu, const struct snapshot *snapshot,
		      const struct code_map *map);
/* Goes on from where unwind() could not read, with more memory. The snapshot must still be there. */
enum stack_end unwind_further(struct unwinder *unwinder, struct memory_source memory,
			      const struct code_map *map);

/* If unwind() stopped where the frame pointer leads to another stack, an address on that one; else 0. The
 * frames so far then say nothing of their callers: Go's system stack serves any goroutine. */
uint64_t unwinder_other_stack(const struct unwinder *unwinder);

/* The site of an address, through the cache. */
uint32_t unwinder_site(struct unwinder *unwinder, uint64_t address, const struct code_map *map);
