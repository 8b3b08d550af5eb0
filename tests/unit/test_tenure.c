/* Whose the samples at an address are, before, between and after two looks that found different functions. */
#include "base/clock.h"
#include "runtimes/common/tenure.h"
#include "support.h"

static struct tenure seen_at(int64_t ms)
{
	return tenure_begin(&(struct target_memory){.oldest_read = ms * NS_PER_MS});
}

static bool holds_at(const struct tenure *tenure, int64_t ms)
{
	struct target_memory memory = {.sample_time = ms * NS_PER_MS};
	bool holds = tenure_holds(tenure, &memory);
	assert_int_equal(memory.was_late, !holds);
	return holds;
}

static void samples_between_the_looks_are_nobodys(void **state)
{
	struct tenure former = seen_at(1000), next = seen_at(1020);
	tenure_follow(&next, &former, false);
	assert_true(holds_at(&former, 990));
	assert_false(holds_at(&former, 1001) || holds_at(&next, 1001));
	assert_false(holds_at(&former, 1019) || holds_at(&next, 1019));
	tenure_extend(&next, &(struct target_memory){.oldest_read = 1040 * NS_PER_MS});
	assert_true(holds_at(&next, 1021));
}

static void a_holder_of_long_ago_costs_nothing(void **state)
{
	struct tenure former = seen_at(1000), next = seen_at(11000);
	tenure_follow(&next, &former, false);
	assert_true(holds_at(&next, 10980));
}

static void a_function_may_replace_itself(void **state)
{
	struct tenure former = seen_at(1000), next = seen_at(1020);
	tenure_follow(&next, &former, true);
	assert_true(holds_at(&next, 1001));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(samples_between_the_looks_are_nobodys),
		cmocka_unit_test(a_holder_of_long_ago_costs_nothing),
		cmocka_unit_test(a_function_may_replace_itself),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
