/* The text of --time, and a profile's place on the wall clock. */
#pragma once

#include "base/error.h"
#include "profile/profile.h"

/* What a range is read against, in a profile's times. */
struct time_span {
	int64_t first, last;
	int64_t wall_zero; /* 0 when unknown */
};

/* Both ends are included. */
struct time_range {
	int64_t from, to;
	bool by_clock; /* an end was a wall-clock time */
};

/* Reads "FROM..TO". Each end is left out, or an offset from the first moment ("1.5", "200ms", "10%"), or a
 * clock time (base/date.h; "today" or "yesterday" may stand for the date), or seconds since the epoch. One
 * clock time alone lasts as long as its last digit. */
struct error *time_range_parse(const char *text, const struct time_span *span, struct time_range *range);

/* "1.5" (seconds), "200ms", "1h30m" and the like, in nanoseconds. */
bool duration_parse(struct str text, int64_t *nanoseconds);

/* The wall-clock time of the profile's first moment, in nanoseconds since the epoch; 0 if unknown. */
int64_t profile_start_time(const struct profile *profile);
