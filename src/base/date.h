/* Wall-clock times as text. A time is nanoseconds since the Unix epoch, and the zone is the local one (TZ).
 */
#pragma once

#include "base/str.h"

struct date_text {
	char text[48];
};

/* RFC 3339, such as 2026-03-01T14:03:07.250+01:00, with up to 9 decimals. */
struct date_text date_text(int64_t time, unsigned decimals);
/* 14:03:07.250 */
struct date_text time_of_day_text(int64_t time, unsigned decimals);

struct parsed_date {
	int64_t time;
	int64_t precision; /* the nanoseconds that its last digit stands for */
};

/* Reads RFC 3339 and what logs make of it: a space for the T, a comma for the point, no seconds, no zone. A
 * date alone is its midnight. A time of day alone is the one nearest to `near`. */
bool date_parse(struct str text, int64_t near, struct parsed_date *date);
