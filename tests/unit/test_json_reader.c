#include "base/bounds.h"
#include "base/json_reader.h"
#include "support.h"

struct sum {
	int64_t total;
	bool cut_short;
};

/* Adds up, in thousandths, the "v" of the whole objects in "items". */
static struct error *sum_items(struct str text, struct sum *sum)
{
	AUTO(input_destroy) struct input *input = input_from_memory("x.json", text);
	SCOPED(json_reader_deinit) struct json_reader json;
	json_reader_init(&json, input);
	*sum = (struct sum){0};
	json_foreach_member (&json, top) {
		if (!json_key_is(&top, "items"))
			continue;
		json_foreach_element (&json) {
			int64_t value = 0;
			json_foreach_member (&json, member) {
				if (json_key_is(&member, "v"))
					value = json_read_fixed(&json, 3);
			}
			sum->total += json_ok(&json) ? value : 0;
		}
	}
	struct error *err = json_reader_finish(&json);
	sum->cut_short = json.cut_short;
	return err;
}

static void skips_what_is_not_read(void **state)
{
	(void)state;
	struct sum sum;
	assert_ok(sum_items(STR("{\"a\":[{\"items\":[{\"v\":9}]}],\"items\":[{\"x\":{\"v\":9},\"v\":1.5},"
				"null,{},{\"v\":null},{\"v\":\"2e-3\",\"y\":[[]]}],\"z\":true}\r\n"),
			    &sum));
	assert_int_equal(sum.total, 1502);
	assert_false(sum.cut_short);
}

static void reads_across_chunks(void **state)
{
	(void)state;
	SCOPED(strbuf_deinit) struct strbuf text = {0};
	strbuf_printf(&text, "{\"long\":\"%100000s\",\"items\":[{}", "");
	for (int i = 1; i <= 10000; i++)
		strbuf_printf(&text, ",{\"v\":%d}", i);
	strbuf_add(&text, STR("]}"));
	struct sum sum;
	assert_ok(sum_items(strbuf_str(&text), &sum));
	assert_int_equal(sum.total, INT64_C(50005000000));
}

/* Past its first half megabyte, an input is scanned ahead on a second thread. */
static void a_large_input_has_the_same_sums_and_faults(void **state)
{
	(void)state;
	enum { ITEMS = 200000 };
	SCOPED(strbuf_deinit) struct strbuf text = {0};
	strbuf_add(&text, STR("{\"items\":["));
	for (int i = 0; i < ITEMS; i++)
		strbuf_printf(&text, "{\"\\u0076\":%d},", i);
	struct sum sum;
	assert_ok(sum_items(strbuf_str(&text), &sum));
	assert_true(sum.cut_short);
	assert_int_equal(sum.total, INT64_C(1000) * ITEMS * (ITEMS - 1) / 2);

	AUTO(free) char *place = xasprintf("x.json: byte %zu:", text.len + 1);
	strbuf_add(&text, STR("]]"));
	AUTO(error_destroy) struct error *error = sum_items(strbuf_str(&text), &sum);
	assert_non_null(strstr(error->message, place));
}

static void keeps_whole_records_of_a_cut_input(void **state)
{
	(void)state;
	const struct str text = STR("{\"items\":[{\"v\":1},{\"v\":20}]}");
	for (size_t len = 1; len < text.len; len++) {
		struct sum sum;
		assert_ok(sum_items(str_head(text, len), &sum));
		assert_true(sum.cut_short);
		assert_int_equal(sum.total, len < 17 ? 0 : len < 26 ? 1000 : 21000);
	}
}

static void says_where_it_failed(void **state)
{
	(void)state;
	struct sum sum;
	assert_fails(sum_items(STR("{\"items\":[{\"v\":[]}]}"), &sum),
		     "x.json: byte 16: expected a number, but found an array");
	assert_fails(sum_items(STR("{\"items\":[{\"v\":1e30}]}"), &sum), "'1e30' is not a number that fits");
	assert_fails(sum_items(STR("{\"items\":[{\"v\":1} oops"), &sum), "x.json: byte 19: lexical error");
	assert_fails(sum_items(STR("{} {}"), &sum), "trailing garbage");

	SCOPED(strbuf_deinit) struct strbuf deep = {0};
	strbuf_add(&deep, STR("{\"a\":"));
	vec_resize(&deep, deep.len + MAX_NESTING, '[');
	assert_fails(sum_items(strbuf_str(&deep), &sum), "nested more than");
}

static void sniffs_only_top_level_keys(void **state)
{
	(void)state;
	const struct str head = STR("\n{\"a\":{\"b\":1},\"c\":[1,2");
	assert_int_equal(json_sniff_key(head, "c"), JSON_ARRAY);
	assert_int_equal(json_sniff_key(head, "b"), JSON_NONE);
	assert_int_equal(json_sniff_element_key(head, "a"), JSON_NONE);
	assert_int_equal(json_sniff_element_key(STR("[{\"ph\":\"B\""), "ph"), JSON_STRING);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(skips_what_is_not_read),
		cmocka_unit_test(reads_across_chunks),
		cmocka_unit_test(a_large_input_has_the_same_sums_and_faults),
		cmocka_unit_test(keeps_whole_records_of_a_cut_input),
		cmocka_unit_test(says_where_it_failed),
		cmocka_unit_test(sniffs_only_top_level_keys),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
