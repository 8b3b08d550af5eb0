#include "support.h"

#include "profile/labels.h"
#include "resolve/perf/tracepoint_fields.h"

static const char format[] = "name: example\nID: 77\nformat:\n"
			     "\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n\n"
			     "\tfield:short change;\toffset:2;\tsize:2;\tsigned:1;\n"
			     "\tfield:char comm[4];\toffset:4;\tsize:4;\tsigned:0;\n"
			     "\tfield:int dfd;\toffset:8;\tsize:8;\tsigned:0;\n"
			     "\tfield:unsigned long address;\toffset:16;\tsize:8;\tsigned:0;\n"
			     "\tfield:__data_loc char[] path;\toffset:24;\tsize:4;\tsigned:0;\n"
			     "\tfield:__u8 ip[4];\toffset:28;\tsize:4;\tsigned:0;\n"
			     "\tfield:__u16 ports[2];\toffset:32;\tsize:4;\tsigned:0;\n"
			     "\tfield:__data_loc char[] __buf_val;\toffset:24;\tsize:4;\tsigned:0;\n\n"
			     "print fmt: \"%d\", what_the_library_cannot_parse((\n";

static const struct {
	uint16_t type;
	int16_t change;
	char comm[4];
	uint64_t dfd, address;
	uint32_t path;
	uint8_t ip[4];
	uint16_t ports[2];
	char text[4];
} sample = {77, -2, "sh", 0xffffff9c, UINT64_MAX, 4 << 16 | 36, {127, 0, 0, 1}, {80, 443}, "/a"};

static void assert_labels(size_t raw_size, const char *expected)
{
	AUTO(tracepoint_fields_destroy) struct tracepoint_fields *fields = NULL;
	assert_null(tracepoint_fields_create(str_from(format), false, &fields));
	assert_int_equal(tracepoint_fields_id(fields), 77);
	SCOPED(builder_deinit) struct builder builder;
	builder_init(&builder);
	const struct profile *profile = builder.profile;
	uint32_t id = tracepoint_fields_labels(fields, &builder,
					       (struct str){(const char *)&sample, raw_size}, NULL);
	const struct label_set *set = &profile->label_sets.data[id];
	SCOPED(strbuf_deinit) struct strbuf text = {0};
	for (size_t i = set->first; i < set->first + set->len; i++) {
		strbuf_printf(&text, " %s=", profile_string(profile, profile->labels.data[i].name));
		label_add_value(&text, profile, &profile->labels.data[i]);
	}
	assert_string_equal(strbuf_cstr(&text), expected);
}

static void each_kind_of_field(void **state)
{
	assert_labels(sizeof sample,
		      " change=-2 comm=sh dfd=-100 address=18446744073709551615 path=/a ip=7f000001"
		      " ports[0]=80 ports[1]=443");
}

static void fields_outside_the_sample_are_left_out(void **state)
{
	assert_labels(12, " change=-2 comm=sh");
	assert_labels(30, " change=-2 comm=sh dfd=-100 address=18446744073709551615");
}

static void a_damaged_format_is_an_error(void **state)
{
	struct tracepoint_fields *fields = NULL;
	AUTO(error_destroy)
	struct error *err = tracepoint_fields_create(STR("name\nprint fmt: "), false, &fields);
	assert_non_null(err);
}

int main(void)
{
	const struct CMUnitTest tests[] = {cmocka_unit_test(each_kind_of_field),
					   cmocka_unit_test(fields_outside_the_sample_are_left_out),
					   cmocka_unit_test(a_damaged_format_is_an_error)};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
