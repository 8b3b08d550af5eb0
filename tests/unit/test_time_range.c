/* Clock times as logs print them, against a recording that crosses midnight. */
#include "analysis/view/time_range.h"
#include "base/clock.h"
#include "base/date.h"
#include "support.h"

/* From 23:59:50 on 1 March 2026, an hour east of Greenwich, for 20 seconds. */
static const struct time_span span = {.first = 100 * NS_PER_SECOND,
				      .last = 120 * NS_PER_SECOND,
				      .wall_zero = (1772405990 - 100) * NS_PER_SECOND};

static void ranges_are_read_in_every_spelling(void **state)
{
	static const struct {
		const char *text;
		int64_t from_ms, to_ms; /* after the first moment */
	} cases[] = {
		{"1.5..3000ms", 1500, 3000},
		{"10%..23:59:55", 2000, 5000},
		{"23:59:57.250..00:00:01", 7250, 11000},
		{"23:59:57,250..0:00:01", 7250, 11000},
		{"2026-03-01T23:59:52+01:00..2026-03-01t23:00:02.5z", 2000, 12500},
		{"2026-03-01 23:59:52..2026-03-02", 2000, 10000},
		{"2026-03-01 17:29:52.000000000123 -0530..2026/03/01 23:00:00 UTC", 2000, 10000},
		{"22:59:52Z..00:00", 2000, 10000},
		{"1772405991.5..1772405993", 1500, 3000},
		{"23:59:57.25", 7250, 7260},
		{"1772405991.123", 1123, 1124},
	};
	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		struct time_range range;
		assert_ok(time_range_parse(cases[i].text, &span, &range));
		assert_int_equal(range.from - span.first, cases[i].from_ms * NS_PER_MS);
		assert_int_equal(range.to - span.first, cases[i].to_ms * NS_PER_MS);
	}
}

static void yesterday_is_a_whole_day(void **state)
{
	struct time_range range;
	int64_t before = time(NULL) * NS_PER_SECOND - span.wall_zero, day = 86400 * NS_PER_SECOND;
	assert_ok(time_range_parse("yesterday", &span, &range));
	assert_int_equal(range.to - range.from, day);
	assert_true(range.to > before - day - day / 24 && range.to < before + day);
	assert_memory_equal(time_of_day_text(span.wall_zero + range.from, 0).text, "00:00:00", 8);
}

static void what_is_no_time_is_refused(void **state)
{
	static const char *const texts[] = {"3",
					    "24:00..",
					    "12:60..",
					    "2026-02-30 10:00..",
					    "12:00:00...",
					    "12:00 CET..",
					    "2026-03-01T..",
					    "1:2:3..",
					    "23:59:59..23:59:58",
					    "03:10-03:15",
					    "2026-03-01 03:00-04:00"};
	struct time_range range;
	for (size_t i = 0; i < ARRAY_LEN(texts); i++)
		assert_fails(time_range_parse(texts[i], &span, &range), "is not a range");
	assert_fails(time_range_parse("12:00..", &(struct time_span){0}, &range), "at what time of day");
}

static void times_are_written_in_the_local_zone(void **state)
{
	int64_t time = span.wall_zero + span.first + 7 * NS_PER_MS;
	assert_string_equal(date_text(time, 3).text, "2026-03-01T23:59:50.007+01:00");
	assert_string_equal(time_of_day_text(time, 0).text, "23:59:50");
}

int main(void)
{
	setenv("TZ", "CET-1", 1);
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(ranges_are_read_in_every_spelling),
		cmocka_unit_test(yesterday_is_a_whole_day),
		cmocka_unit_test(what_is_no_time_is_refused),
		cmocka_unit_test(times_are_written_in_the_local_zone),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
