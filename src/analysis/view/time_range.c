#include "analysis/view/time_range.h"

#include <sys/param.h>

#include "base/clock.h"
#include "base/date.h"

/* An offset of more than 31 years can only be meant as seconds since the epoch. */
#define LEAST_EPOCH_TIME (NS_PER_SECOND * NS_PER_SECOND)

#define HALF_A_DAY (NS_PER_SECOND * 12 * 3600)
/* A folder's span is known only up to the start of its newest file. */
#define LATEST_PART (NS_PER_SECOND * 600)

bool duration_parse(struct str text, int64_t *nanoseconds)
{
	static const struct {
		const char *suffix;
		unsigned decimals;
	} units[] = {{"ns", 0}, {"us", 3}, {"µs", 3}, {"ms", 6}, {"s", 9}, {"", 9}};
	size_t unit = 0;
	while (!str_strip_suffix(&text, str_from(units[unit].suffix)))
		unit++;
	return str_to_fixed(text, units[unit].decimals, nanoseconds) && *nanoseconds >= 0;
}

static bool parse_offset(struct str text, const struct time_span *span, int64_t *moment)
{
	int64_t value;
	bool is_share = str_strip_suffix(&text, STR("%"));
	if (is_share ? !str_to_fixed(text, 7, &value) || value < 0 : !duration_parse(text, &value))
		return false;
	cost_t offset = is_share ? (cost_t)(span->last - span->first) * value / NS_PER_SECOND : value;
	return !__builtin_add_overflow(span->first, offset, moment);
}

/* Takes "today" or "yesterday" from the text, and moves `near` to that day's noon. */
static void take_day(struct str *text, int64_t *near)
{
	bool is_yesterday = str_strip_prefix(text, STR("yesterday "));
	if (!is_yesterday && !str_strip_prefix(text, STR("today ")))
		return;
	time_t now = time(NULL);
	struct tm day;
	localtime_r(&now, &day);
	struct tm noon = {.tm_year = day.tm_year,
			  .tm_mon = day.tm_mon,
			  .tm_mday = day.tm_mday - is_yesterday,
			  .tm_hour = 12,
			  .tm_isdst = -1};
	*near = mktime(&noon) * NS_PER_SECOND - 1;
}

/* A time of day is put on the day that brings it nearest to `near`. The result is in the profile's times. */
static bool parse_clock_time(struct str text, const struct time_span *span, int64_t near,
			     struct parsed_date *date)
{
	take_day(&text, &near);
	if (span->wall_zero && str_to_fixed(text, 9, &date->time) && date->time >= LEAST_EPOCH_TIME) {
		const char *point = str_find_char(text, '.');
		date->precision = NS_PER_SECOND;
		for (const char *at = point; at && ++at < str_end(text) && date->precision > 1;)
			date->precision /= 10;
	} else if (!date_parse(text, near, date)) {
		return false;
	}
	date->time = (int64_t)MAX(MIN((cost_t)date->time - span->wall_zero, MAX_TIME), -MAX_TIME);
	return true;
}

/* An empty text leaves `moment` alone. */
static bool parse_end(struct str text, const struct time_span *span, int64_t near, int64_t *moment,
		      bool *by_clock)
{
	struct parsed_date date;
	if (!parse_clock_time(text, span, near, &date))
		return !text.len || parse_offset(text, span, moment);
	*moment = date.time;
	*by_clock = true;
	return true;
}

static bool parse_range(struct str text, const struct time_span *span, struct time_range *range)
{
	*range = (struct time_range){.from = NO_TIME + 1, .to = INT64_MAX};
	const char *dots = str_find(text, STR(".."));
	/* In a recording of days, a time of day is the latest one, and the end of a range follows its start.
	 */
	int64_t middle = span->first / 2 + span->last / 2;
	bool is_long = span->last - HALF_A_DAY > middle;
	int64_t near = span->wall_zero + (is_long ? span->last - HALF_A_DAY + LATEST_PART : middle);
	if (dots) {
		if (!parse_end(str_between(text.ptr, dots), span, near, &range->from, &range->by_clock))
			return false;
		if (range->by_clock)
			near = span->wall_zero + range->from +
			       (span->last - span->first > HALF_A_DAY ? HALF_A_DAY : 0);
		return parse_end(str_between(dots + 2, str_end(text)), span, near, &range->to,
				 &range->by_clock);
	}
	struct parsed_date date;
	if (!parse_clock_time(text, span, near, &date))
		return false;
	*range = (struct time_range){date.time, date.time + date.precision, true};
	return true;
}

struct error *time_range_parse(const char *text, const struct time_span *span, struct time_range *range)
{
	if (!parse_range(str_from(text), span, range))
		return error_usage("--time '%s' is not a range such as 1.5..3, 200ms.., ..50%% or "
				   "14:03:07.250..14:03:09",
				   text);
	if (range->by_clock && !span->wall_zero)
		return error_new(
			"--time '%s' cannot be used: this profile does not say at what time of day it "
			"was made; count from its start, as in 1.5..3",
			text);
	/* A time of day far from the recording may have been put on the day before; the caller says that. */
	if (range->from > range->to && !(range->by_clock && range->to < span->first))
		return error_usage("--time '%s' is not a range: it ends before it starts", text);
	return NULL;
}

int64_t profile_start_time(const struct profile *profile)
{
	/* Samples without times, as pprof has them, start at zero. */
	int64_t first, last;
	if (!profile->wall_zero || (!profile_time_span(profile, &first, &last) && !profile->samples.len))
		return 0;
	return profile->wall_zero + first;
}
