/* Exact statistics of times in nanoseconds, for many groups at once, at four bytes a value. */
#pragma once

#include <stdbool.h>

#include "base/cost.h"
#include "base/vec.h"

struct time_stats {
	cost_t total; /* of durations, recursion counts once; the other figures take every call */
	int64_t min, max;
	int64_t p99; /* the least value that 99% of the calls do not exceed */
	double mean, median;
	double stddev; /* divides by n - 1; 0 for one call */
	bool inexact;
};

struct long_time {
	int64_t value;
	uint32_t group;
};

/* Few calls can last the 4.3 seconds that 32 bits do not hold, so those are kept apart. */
struct time_lists {
	uint32_t *values; /* group after group */
	size_t *begin, *end;
	VEC(struct long_time) long_ones;
	bool is_sorted; /* `long_ones` */
};

/* Group i has room for sizes[i] values. */
void time_lists_init(struct time_lists *lists, const size_t *sizes, size_t group_count);
void time_lists_deinit(struct time_lists *lists);

/* `value` is not negative. */
static inline void time_lists_add(struct time_lists *lists, uint32_t group, int64_t value)
{
	if (value <= UINT32_MAX)
		lists->values[lists->end[group]++] = (uint32_t)value;
	else
		vec_push(&lists->long_ones, (struct long_time){value, group});
}

/* Once all values are in: fills all but `total` and `inexact`, unless the group is empty. */
void time_lists_describe(struct time_lists *lists, uint32_t group, struct time_stats *stats);
