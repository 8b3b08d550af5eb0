/* The C side of tests/rules.tsv. */
#include "support.h"

#include <math.h>
#include <stdio.h>

#include "analysis/diff/noise.h"
#include "render/colour.h"
#include "render/name_fit.h"
#include "render/quantity.h"
#include "render/search.h"

enum { MOST_FIELDS = 6, MOST_RUNS = 10 };

static bool is(const char *field, const char *word)
{
	return strcmp(field, word) == 0;
}

static void apply_name(char **fields, struct strbuf *out)
{
	name_add_fitted(out, str_from(fields[0]), strtoul(fields[1], NULL, 10));
}

static void apply_unit(char **fields, struct strbuf *out)
{
	int64_t cost;
	assert_true(str_to_fixed(str_from(fields[1]), FRACTION_DECIMALS, &cost));
	strbuf_printf(out, "%s", unit_text(fields[0], cost, FRACTION_DECIMALS).digits);
}

static void apply_search(char **fields, struct strbuf *out)
{
	AUTO(pattern_destroy) struct pattern *pattern = search_pattern_create(fields[0]);
	strbuf_printf(out, pattern_matches(pattern, str_from(fields[1])) ? "yes" : "no");
}

static void apply_colour(char **fields, struct strbuf *out)
{
	enum hues hues = is(fields[1], "script")   ? hues_of_kind(FRAME_SCRIPT)
			 : is(fields[1], "kernel") ? hues_of_kind(FRAME_KERNEL)
			 : is(fields[1], "jit")	   ? hues_of_kind(FRAME_JIT)
			 : is(fields[1], "marker") ? hues_of_kind(FRAME_MARKER)
						   : hues_of_kind(FRAME_USER);
	strbuf_printf(out, "#%06x", hues_colour(hues, str_from(fields[0]), is(fields[2], "yes")));
}

static void apply_change(char **fields, struct strbuf *out)
{
	int step = change_step(strtod(fields[0], NULL), strtod(fields[1], NULL), is(fields[2], "yes"));
	strbuf_printf(out, "#%06x", change_colour(step));
}

static void apply_noise(char **fields, struct strbuf *out)
{
	struct sampling samplings[MOST_RUNS];
	struct measure measures[MOST_RUNS];
	struct runs sides[SIDE_COUNT];
	size_t count = 0;
	for (enum side side = BEFORE; side < SIDE_COUNT; side++) {
		sides[side] = (struct runs){samplings + count, 0};
		for (char *at = fields[2 + side]; *at; count++, sides[side].count++) {
			double cost = strtod(at, &at), whole = strtod(at + 1, &at),
			       step = strtod(at + 1, &at);
			step = is(fields[0], "exact") ? 0 : step;
			measures[count] = (struct measure){cost, cost * step};
			samplings[count] = (struct sampling){
				{whole, whole * step}, whole * step, step, is(fields[0], "clock")};
		}
	}
	struct noise_test test;
	noise_test_init(&test, sides[BEFORE], sides[AFTER], is(fields[1], "yes"));
	struct verdict verdict = noise_judge(&test, measures);
	strbuf_printf(out, "%s %.3f", verdict.is_noise ? "noise" : "real", verdict.margin);
}

static const struct rule {
	const char *name;
	void (*apply)(char **fields, struct strbuf *out);
} rules[] = {{"name", apply_name},     {"unit", apply_unit},	 {"search", apply_search},
	     {"colour", apply_colour}, {"change", apply_change}, {"noise", apply_noise}};

static void each_rule_gives_its_examples(void **state)
{
	FILE *file = fopen(CAIRN_SOURCE_DIR "/tests/rules.tsv", "re");
	assert_non_null(file);
	size_t uses[ARRAY_LEN(rules)] = {0}, wrong = 0;
	char line[512];
	for (int number = 1; fgets(line, sizeof line, file); number++) {
		char *fields[MOST_FIELDS] = {0}, *rest = line;
		line[strcspn(line, "\n")] = '\0';
		size_t count = 0;
		while (rest && count < MOST_FIELDS)
			fields[count++] = strsep(&rest, "\t");
		for (size_t i = 0; i < ARRAY_LEN(rules); i++) {
			if (!is(fields[0], rules[i].name))
				continue;
			SCOPED(strbuf_deinit) struct strbuf result = {0};
			rules[i].apply(fields + 1, &result);
			uses[i]++;
			if (!is(strbuf_cstr(&result), fields[count - 1]) && ++wrong)
				print_error("rules.tsv:%d gives %s\n", number, strbuf_cstr(&result));
		}
	}
	fclose(file);
	assert_int_equal(wrong, 0);
	for (size_t i = 0; i < ARRAY_LEN(rules); i++)
		assert_true(uses[i] > 0);
}

/* As WCAG defines it. */
static double luminance(uint32_t colour, double brightness)
{
	static const double weights[] = {0.0722, 0.7152, 0.2126};
	double sum = 0;
	for (size_t i = 0; i < ARRAY_LEN(weights); i++, colour >>= 8) {
		double level = brightness * (colour & 0xff) / 0xff;
		sum += weights[i] * (level <= 0.04045 ? level / 12.92 : pow((level + 0.055) / 1.055, 2.4));
	}
	return sum;
}

static void assert_readable(uint32_t colour)
{
	if ((luminance(colour, 0.88) + 0.05) / (luminance(LABEL_COLOUR, 1) + 0.05) < 4.5)
		fail_msg("a label is hard to read on #%06x", colour);
}

static void labels_are_readable_on_every_box_of_a_dark_page(void **state)
{
	for (int i = 0; i < 5000; i++) {
		struct cost_text name = cost_text(i, 0);
		for (enum hues hues = 0; hues < HUES_COUNT; hues++)
			assert_readable(hues_colour(hues, str_from(name.digits), false));
		assert_readable(module_colour(str_from(name.digits), str_from(name.digits + 1), false));
	}
	for (int step = -CHANGE_STEPS; step <= CHANGE_STEPS; step++)
		assert_readable(change_colour(step));
	assert_readable(MATCH_COLOUR);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_rule_gives_its_examples),
		cmocka_unit_test(labels_are_readable_on_every_box_of_a_dark_page),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
