#include "base/date.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/clock.h"

enum { SECONDS_PER_DAY = 86400, FIRST_YEAR = 1900, LAST_YEAR = 2200 };

static struct date_text format_time(int64_t time, const char *format, unsigned decimals, struct tm *fields)
{
	int64_t fraction = (time % NS_PER_SECOND + NS_PER_SECOND) % NS_PER_SECOND;
	time_t seconds = (time - fraction) / NS_PER_SECOND;
	tzset();
	localtime_r(&seconds, fields);
	struct date_text out;
	size_t length = strftime(out.text, sizeof out.text, format, fields);
	snprintf(out.text + length, sizeof out.text - length, ".%09d", (int)fraction);
	out.text[length + (decimals ? decimals + 1 : 0)] = 0;
	return out;
}

struct date_text date_text(int64_t time, unsigned decimals)
{
	struct tm fields;
	struct date_text out = format_time(time, "%FT%T", decimals, &fields);
	size_t length = strlen(out.text);
	int minutes = abs((int)(fields.tm_gmtoff / 60));
	snprintf(out.text + length, sizeof out.text - length, minutes ? "%c%02d:%02d" : "Z",
		 fields.tm_gmtoff < 0 ? '-' : '+', minutes / 60, minutes % 60);
	return out;
}

struct date_text time_of_day_text(int64_t time, unsigned decimals)
{
	struct tm fields;
	return format_time(time, "%T", decimals, &fields);
}

/* Each take_X() removes what it reads from `text`, and is false if that is not there. */

static bool take_one_of(struct str *text, const char *characters)
{
	bool found = text->len && text->ptr[0] && strchr(characters, text->ptr[0]);
	*text = str_skip(*text, found);
	return found;
}

static bool take_number(struct str *text, size_t digits, int least, int most, int *number)
{
	*number = 0;
	for (size_t i = 0; i < digits; i++) {
		if (i == text->len || !char_is_digit(text->ptr[i]))
			return false;
		*number = *number * 10 + (text->ptr[i] - '0');
	}
	*text = str_skip(*text, digits);
	return *number >= least && *number <= most;
}

static bool take_date(struct str *text, struct tm *fields)
{
	int year, month, day;
	if (!take_number(text, 4, FIRST_YEAR, LAST_YEAR, &year) || !take_one_of(text, "-/") ||
	    !take_number(text, 2, 1, 12, &month) || !take_one_of(text, "-/") ||
	    !take_number(text, 2, 1, 31, &day))
		return false;
	*fields = (struct tm){.tm_year = year - 1900, .tm_mon = month - 1, .tm_mday = day};
	timegm(fields); /* which moves 30 February on to March */
	return fields->tm_mday == day;
}

/* Leaves the fraction of a second in `date`. */
static bool take_time_of_day(struct str *text, struct tm *fields, struct parsed_date *date)
{
	size_t hour_digits = text->len > 1 && text->ptr[1] == ':' ? 1 : 2;
	if (!take_number(text, hour_digits, 0, 23, &fields->tm_hour) || !take_one_of(text, ":") ||
	    !take_number(text, 2, 0, 59, &fields->tm_min))
		return false;
	date->precision = 60 * NS_PER_SECOND;
	if (!take_one_of(text, ":"))
		return true;
	date->precision = NS_PER_SECOND;
	if (!take_number(text, 2, 0, 60, &fields->tm_sec))
		return false;
	if (!take_one_of(text, ".,"))
		return true;
	for (int digit; take_number(text, 1, 0, 9, &digit);) {
		date->time += date->precision / 10 * digit;
		date->precision = date->precision > 1 ? date->precision / 10 : 1;
	}
	return date->precision < NS_PER_SECOND;
}

/* All of `text`: Z, UTC, +01, +0100 or +01:00. */
static bool parse_zone(struct str text, int *seconds_east)
{
	int sign = text.ptr[0] == '-' ? -1 : 1, hours = 0, minutes = 0;
	bool is_utc = take_one_of(&text, "Zz") || str_strip_prefix(&text, STR("UTC"));
	if (!is_utc && (!take_one_of(&text, "+-") || !take_number(&text, 2, 0, 23, &hours)))
		return false;
	if (!is_utc && (take_one_of(&text, ":") || text.len) && !take_number(&text, 2, 0, 59, &minutes))
		return false;
	*seconds_east = sign * (hours * 60 + minutes) * 60;
	return !text.len;
}

/* `seconds_east` is NULL for the local zone. */
static int64_t seconds_of(struct tm fields, const int *seconds_east)
{
	fields.tm_isdst = -1;
	return seconds_east ? timegm(&fields) - *seconds_east : mktime(&fields);
}

static int64_t nearest_day(struct tm fields, const int *seconds_east, time_t near)
{
	struct tm day;
	gmtime_r(&near, &day);
	fields.tm_year = day.tm_year;
	fields.tm_mon = day.tm_mon;
	int64_t best = 0;
	for (int shift = -2; shift <= 2; shift++) {
		fields.tm_mday = day.tm_mday + shift;
		int64_t seconds = seconds_of(fields, seconds_east);
		if (shift == -2 || llabs(seconds - near) < llabs(best - near))
			best = seconds;
	}
	return best;
}

bool date_parse(struct str text, int64_t near, struct parsed_date *date)
{
	struct tm fields = {0};
	*date = (struct parsed_date){.precision = SECONDS_PER_DAY * NS_PER_SECOND};
	text = str_trim(text);
	bool has_date = text.len > 4 && (text.ptr[4] == '-' || text.ptr[4] == '/') && text.ptr[1] != ':';
	if (has_date && !take_date(&text, &fields))
		return false;
	if ((!has_date || take_one_of(&text, "Tt ")) && !take_time_of_day(&text, &fields, date))
		return false;
	text = str_trim(text);
	int seconds_east;
	if (text.len && !parse_zone(text, &seconds_east))
		return false;
	const int *zone = text.len ? &seconds_east : NULL;
	int64_t seconds =
		has_date ? seconds_of(fields, zone) : nearest_day(fields, zone, near / NS_PER_SECOND);
	date->time += seconds * NS_PER_SECOND;
	return true;
}
