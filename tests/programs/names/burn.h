/* Uses CPU time in the caller's own code. */
#pragma once

#include <time.h>

#define BURN_MS(milliseconds)                                                                  \
	for (clock_t end = clock() + (milliseconds) * (CLOCKS_PER_SEC / 1000); clock() < end;) \
		for (volatile int i = 0; i < 100000; i = i + 1)

/* One function, although each file that includes it has a copy. */
static __attribute__((noinline, unused)) void shared_helper(void)
{
	BURN_MS(20);
}
