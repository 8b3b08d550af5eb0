/* Counts waits, not samples: a long wait is written in parts as it goes on. */
#pragma once

#include "profile/profile.h"

struct last_wait {
	int64_t end;
	uint32_t stack;
};

/* Zero-initialized has seen none. */
struct wait_counter {
	VEC(struct last_wait) of_thread;
};

static inline void wait_counter_deinit(struct wait_counter *counter)
{
	vec_deinit(&counter->of_thread);
}

/* Takes the next sample of one metric. Gives 1 if it starts a wait, and 0 if it goes on with one. */
static inline unsigned wait_counter_add(struct wait_counter *counter, const struct sample *sample)
{
	if (sample->thread >= counter->of_thread.len)
		vec_resize(&counter->of_thread, sample->thread + (size_t)1, 0);
	struct last_wait *last = &counter->of_thread.data[sample->thread], before = *last;
	*last = (struct last_wait){sample->time, sample->stack};
	return before.stack != sample->stack || before.end != (cost_t)sample->time - sample->weight;
}
