/* What the programs here share. */
#pragma once

#include <time.h>

/* A function that keeps its own frame: it is never inlined, and the barrier rules out a tail call. */
#define FRAME __attribute__((noinline))
#define AFTER_CALL() __asm__ volatile("" ::: "memory")

static inline double cpu_seconds(void)
{
	struct timespec now;
	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* Repeats the next statement for so many seconds of this thread's CPU time. */
#define FOR_SECONDS(seconds, rounds_between_checks)                          \
	for (double end_ = cpu_seconds() + (seconds); cpu_seconds() < end_;) \
		for (int round_ = 0; round_ < (rounds_between_checks); round_++)

#define SPIN(seconds) FOR_SECONDS(seconds, 200000) AFTER_CALL()
