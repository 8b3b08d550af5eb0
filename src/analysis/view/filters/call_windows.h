/* The spans of time in which each thread was inside certain calls. Zero-initialized has none. */
#pragma once

#include <stdbool.h>

#include "base/vec.h"

struct call_window {
	int64_t start, end;
	uint32_t owner; /* the same for all the profile's threads that have one pid and tid */
};

struct call_windows {
	VEC(struct call_window) each; /* by owner and start; those of one owner do not overlap */
	uint32_t *owner_of_thread;
};

/* Whether one window holds all of a span. */
static inline bool call_windows_hold(const struct call_windows *windows, uint32_t thread, int64_t start,
				     int64_t end)
{
	uint32_t owner = windows->owner_of_thread[thread];
	const struct call_window *each = windows->each.data;
	size_t after =
		PARTITION_POINT(i, windows->each.len,
				each[i].owner < owner || (each[i].owner == owner && each[i].start <= start));
	return after && each[after - 1].owner == owner && end <= each[after - 1].end;
}
