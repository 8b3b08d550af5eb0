#include "analysis/view/time_range.h"

#include <sys/param.h>

#include "base/clock.h"
#include "base/date.h"

/* An offset of more than 31 years can only be meant as seconds since the epoch. */
#define LEAST_EPOCH_TIME (NS_PER_SECOND * NS_PER_SECOND)

#define HALF_A_DAY (NS_PER_SECOND * 12 * 3600)
/* A folder's span is known only up to the start of its newest file. */
#define LATEST_PART (NS_PER_SECOND * 600)

/* Removes "1.5m" and adds it. */
static bool take_duration(struct str *text, int64_t *sum)
{
	static const struct {
		const char *name;
		unsigned decimals;
		int64_t factor;
	} units[] = {{"ns", 0, 1},  {"us", 3, 1}, {"µs", 3, 1}, {"ms", 6, 1},	{"min", 9, 60},
		     {"sec", 9, 1}, {"s", 9, 1},  {"m", 9, 60}, {"h", 9, 3600}, {"d", 9, 86400}};
	size_t length = 0;
	while (length < text->len && str_find_char(STR("0123456789.eE+-"), text->ptr[length]))
		length++;
	struct str number = str_head(*text, length);
	*text = str_skip(*text, length);
	int64_t value;
	for (size_t i = 0; i < ARRAY_LEN(units); i++)
		if (str_strip_prefix(text, str_from(units[i].name)))
			return str_to_fixed(number, units[i].decimals, &value) && value >= 0 &&
			       !__builtin_mul_overflow(value, units[i].factor, &value) &&
			       !__builtin_add_overflow(*sum, value, sum);
	return false;
}

bool duration_parse(struct str text, int64_t *nanoseconds)
{
	if (str_to_fixed(text, 9, nanoseconds))
		return *nanoseconds >= 0;
	*nanoseconds = 0;
	while (take_duration(&text, nanoseconds))
		if (!text.len)
			return true;
	return false;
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

/* Takes "today" or "yesterday" from the text, and gives that day's noon. */
static bool take_day(struct str *text, int64_t *noon)
{
	bool is_yesterday = str_strip_prefix(text, STR("yesterday"));
	if (!is_yesterday && !str_strip_prefix(text, STR("today")))
		return false;
	time_t now = time(NULL);
	struct tm day;
	localtime_r(&now, &day);
	day = (struct tm){.tm_year = day.tm_year,
			  .tm_mon = day.tm_mon,
			  .tm_mday = day.tm_mday - is_yesterday,
			  .tm_hour = 12,
			  .tm_isdst = -1};
	*noon = mktime(&day) * NS_PER_SECOND - 1;
	return true;
}

/* A time of day is put on the day that brings it nearest to `near`. The result is in the profile's times. */
static bool parse_clock_time(struct str text, const struct time_span *span, int64_t near,
			     struct parsed_date *date)
{
	struct date_text day;
	if (take_day(&text, &near) && !text.len) {
		day = date_text(near, 0);
		text = str_head(str_from(day.text), strlen("2026-03-01"));
	}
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

/* 03:10-03:15 would pass for one minute in a zone west of UTC. */
static bool is_range_with_dash(struct str text, const struct parsed_date *date)
{
	const char *dash = str_find_last_char(text, '-');
	struct str zone = dash ? str_between(dash, str_end(text)) : STR("");
	return date->precision > NS_PER_SECOND && zone.len == strlen("-03:15") && zone.ptr[3] == ':';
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
	if (!parse_clock_time(text, span, near, &date) || is_range_with_dash(text, &date))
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
