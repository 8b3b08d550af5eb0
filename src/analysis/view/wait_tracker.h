/* Tells waits from samples: a long wait is written in parts as it goes on. */
#pragma once

#include "profile/profile.h"

enum wait_step {
	WAIT_STARTS,
	WAIT_CHANGES, /* it goes on under another marker, as a woken thread waits for a CPU */
	WAIT_GOES_ON,
};

struct last_wait {
	int64_t end;
	uint32_t stack;
};

/* Zero-initialized has seen none. */
struct wait_tracker {
	VEC(struct last_wait) of_thread;
};

static inline void wait_tracker_deinit(struct wait_tracker *tracker)
{
	vec_deinit(&tracker->of_thread);
}

/* Takes the next sample of one metric, whose stack ends in a wait's marker. */
static inline enum wait_step wait_tracker_add(struct wait_tracker *tracker, const struct profile *profile,
					      const struct sample *sample)
{
	if (sample->thread >= tracker->of_thread.len)
		vec_resize(&tracker->of_thread, sample->thread + (size_t)1, 0);
	struct last_wait *last = &tracker->of_thread.data[sample->thread], before = *last;
	*last = (struct last_wait){sample->time, sample->stack};
	const struct stack *stacks = profile->stacks.data;
	if (before.stack == EMPTY_STACK || before.end != (cost_t)sample->time - sample->weight ||
	    stacks[before.stack].parent != stacks[sample->stack].parent)
		return WAIT_STARTS;
	return before.stack == sample->stack ? WAIT_GOES_ON : WAIT_CHANGES;
}
