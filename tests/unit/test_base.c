#include "support.h"

#include "base/cost.h"
#include "base/cursor.h"
#include "base/input.h"
#include "base/map.h"
#include "base/text.h"
#include "profile/names.h"

static void decimals_are_read_exactly(void **state)
{
	static const struct {
		const char *text;
		unsigned decimals;
		int64_t value;
	} cases[] = {{"1.25", 3, 1250},	 {"-0.5", 0, -1},
		     {"6.", 6, 6000000}, {".0000005", 6, 1},
		     {"3e-4", 6, 300},	 {"1.5E+3", 0, 1500},
		     {"1e-9", 3, 0},	 {"9223372036854775807", 0, INT64_MAX}};
	int64_t value;
	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		assert_true(str_to_fixed(str_from(cases[i].text), cases[i].decimals, &value));
		assert_int_equal(value, cases[i].value);
	}
	static const char *const wrong[] = {
		"", ".", "-", "1.2.3", "1e", "1 ", "0x1", "9223372036854775808", "1e300"};
	for (size_t i = 0; i < ARRAY_LEN(wrong); i++)
		assert_false(str_to_fixed(str_from(wrong[i]), 0, &value));
}

static void costs_are_written_exactly(void **state)
{
	assert_string_equal(cost_text(0, 6).digits, "0");
	assert_string_equal(cost_text(1500, 3).digits, "1.5");
	assert_string_equal(cost_text(-1, 6).digits, "-0.000001");
	assert_string_equal(cost_text(100000000, 6).digits, "100");
	assert_string_equal(cost_text((cost_t)INT64_MAX * 4, 0).digits, "36893488147419103228");
}

static void a_cursor_keeps_its_first_failure(void **state)
{
	struct cursor cursor = cursor_over("file", STR("\xe5\x8e\x26\x01\x02"), 0x10);
	assert_int_equal(cursor_uleb(&cursor), 624485);
	assert_int_equal(cursor_u32(&cursor), 0);
	assert_int_equal(cursor_u8(&cursor), 0);
	assert_true(cursor.failed);
	assert_fails(cursor_error(&cursor, "reading a header"), "file+0x13: reading a header");
}

static void a_map_finds_what_it_was_given(void **state)
{
	SCOPED(map_deinit) struct map map = {0};
	for (uint32_t i = 0; i < 10000; i++)
		*map_slot(&map, (uint64_t)i << 40) = i;
	for (uint32_t i = 0; i < 10000; i++)
		assert_int_equal(map_get(&map, (uint64_t)i << 40), i);
	assert_int_equal(map_get(&map, 1), NO_ID);
}

static void lines_lose_either_ending(void **state)
{
	AUTO(input_destroy) struct input *input = input_from_memory("text", STR("one\r\n\ntwo"));
	static const char *const lines[] = {"one", "", "two"};
	struct str line;
	for (size_t i = 0; i < ARRAY_LEN(lines); i++) {
		assert_true(input_line(input, &line));
		assert_str(line, lines[i]);
	}
	assert_false(input_line(input, &line));
	assert_int_equal(input_line_number(input), 3);
}

static void assert_becomes(void (*add)(struct strbuf *, struct str), const char *text, const char *expected)
{
	SCOPED(strbuf_deinit) struct strbuf out = {0};
	add(&out, str_from(text));
	assert_str(strbuf_str(&out), expected);
}

static void names_stay_text(void **state)
{
	assert_becomes(text_add_printable, "a\033[2J\xff\xc2\x9b é\xe2\x82",
		       "a\\x1b[2J\\xff\\xc2\\x9b é\\xe2\\x82");
	assert_becomes(text_add_xml, "<a href='&'>", "&lt;a href=&#39;&amp;&#39;&gt;");
	assert_becomes(text_add_csv, "=f(\"a\",b)", "\"'=f(\"\"a\"\",b)\"");
	assert_becomes(text_add_shell, "it's $x", "'it'\\''s $x'");
	assert_int_equal(text_width(STR("a日本")), 5);
	assert_str(text_fit(STR("a日本"), 4), "a日");
}

static void only_a_real_parameter_list_is_removed(void **state)
{
	static const char *const cases[][2] = {
		{"ns::f(int, void (*)(int)) const &", "ns::f"},
		{"(anonymous namespace)::f(int)", "(anonymous namespace)::f"},
		{"A::operator()(int) const", "A::operator()"},
		{"A::operator()", "A::operator()"},
		{"f(int)::{lambda(int)#1}::operator()(int)", "f(int)::{lambda(int)#1}::operator()"},
		{"std::function<void (int)>::swap", "std::function<void (int)>::swap"},
		{"f() [clone .cold]", "f"},
		{"main.(*T).f", "main.(*T).f"},
		{"run (job.py:12)", "run (job.py:12)"},
		{"(garbage collector)", "(garbage collector)"},
		{"std::rt::start::h0123456789abcdef", "std::rt::start"},
	};
	for (size_t i = 0; i < ARRAY_LEN(cases); i++)
		assert_str(name_shorten(str_from(cases[i][0])), cases[i][1]);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(decimals_are_read_exactly),
		cmocka_unit_test(costs_are_written_exactly),
		cmocka_unit_test(a_cursor_keeps_its_first_failure),
		cmocka_unit_test(a_map_finds_what_it_was_given),
		cmocka_unit_test(lines_lose_either_ending),
		cmocka_unit_test(names_stay_text),
		cmocka_unit_test(only_a_real_parameter_list_is_removed),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
