/*
 * The outer frames of a thread's last deep stack, and the words from which they were found.
 *
 * Unwinding goes a step at a time, each waiting for the one before. But the same words give the same frames,
 * and they can be compared all at once. So once a new stack reaches a frame of the trail above which no word
 * has changed, the rest is taken from there. A trail holds only plain steps, up to the thread's entry.
 */
#pragma once

#include "unwind/steps/state.h"

struct trail_frame {
	struct frame_place place;
	uint64_t pc; /* as it lay in the return slot */
	uint32_t site;
};

/* Zero-initialized is empty. Both are outermost first. */
struct trail {
	uint32_t generation;
	VEC(struct trail_frame) frames;
	VEC(struct base_read) bases; /* each `frame` counts from the outermost */
};

void trail_deinit(struct trail *trail);

/* How many of its frames have the same callers in this copy of the stack. */
size_t trail_check(const struct trail *trail, uint32_t generation, struct stack_memory memory);

/* Whether the unwinder's last frame is among the first `*count` of the trail; it is then the last of those.
 */
static inline bool trail_is_met(const struct trail *trail, const struct unwinder *unwinder, size_t *count)
{
	while (*count && trail->frames.data[*count - 1].place.sp < unwinder->machine.sp)
		--*count;
	return *count && trail->frames.data[*count - 1].place.sp == unwinder->machine.sp &&
	       trail->frames.data[*count - 1].site == vec_last(&unwinder->sites) && !unwinder->is_stopped;
}

/* Completes the stack from where it has met the trail, unless a register that the rest needs has changed. */
bool trail_follow(struct trail *trail, size_t count, struct unwinder *unwinder);
/* Takes in a complete stack, whose outermost `kept` frames it has already. */
void trail_update(struct trail *trail, size_t kept, uint32_t generation, struct unwinder *unwinder);
