#include "analysis/calls/call_stats.h"
#include "profile/building/call_builder.h"
#include "support.h"

enum { THREADS = 3, FUNCTIONS = 4, EVENTS = 400 };

struct tracing {
	struct builder builder;
	struct call_builder calls;
	uint32_t threads[THREADS], frames[FUNCTIONS];
};

static void tracing_init(struct tracing *tracing)
{
	builder_init(&tracing->builder);
	call_builder_init(&tracing->calls, &tracing->builder);
	for (int i = 0; i < THREADS; i++)
		tracing->threads[i] = builder_thread(&tracing->builder, (struct thread){.pid = 1, .tid = i});
	for (int i = 0; i < FUNCTIONS; i++)
		tracing->frames[i] =
			builder_named_frame(&tracing->builder, (struct str){&"abcd"[i], 1}, FRAME_USER);
}

static void tracing_deinit(struct tracing *tracing)
{
	call_builder_deinit(&tracing->calls);
	builder_deinit(&tracing->builder);
}

static uint32_t one_group(const void *context, uint32_t thread, uint32_t stack)
{
	return 0;
}

static void assert_adds_up(const struct profile *profile, uint64_t entries)
{
	AUTO(view_destroy) struct view *view = NULL;
	assert_ok(view_create(profile, &(struct view_options){0}, &view));
	AUTO(free)
	struct call_stats *all = call_stats_create(view, &(struct call_grouping){one_group, NULL, 1});
	assert_int_equal(all->calls, entries);
	assert_true(all->self.total == view->total && all->duration.total == view->total);
	vec_foreach (tally, &view->tallies)
		assert_true(tally->self >= 0);
}

/* Events in no sensible order, with times that sometimes go back. */
static void any_events_make_calls_that_nest(void **state)
{
	for (uint64_t round = 0; round < 100; round++) {
		SCOPED(tracing_deinit) struct tracing tracing;
		tracing_init(&tracing);
		uint64_t seed = round, entries = 0;
		for (int64_t i = 0; i < EVENTS; i++) {
			uint32_t thread = tracing.threads[random_below(&seed, THREADS)];
			uint32_t frame = tracing.frames[random_below(&seed, FUNCTIONS)];
			int64_t time = 10 * i - (int64_t)random_below(&seed, 40);
			uint64_t action = random_below(&seed, 8);
			entries += action < 5;
			if (action < 5)
				call_builder_enter(&tracing.calls, thread, time, frame);
			else if (action < 7)
				call_builder_exit(&tracing.calls, thread, time,
						  action == 5 ? frame : INNERMOST_CALL);
			else
				call_builder_cut(&tracing.calls, thread, time);
		}
		call_builder_finish(&tracing.calls, "random", NULL);
		AUTO(profile_destroy) struct profile *profile = NULL;
		assert_ok(builder_finish(&tracing.builder, &profile));
		assert_adds_up(profile, entries);
	}
}

static void losses_flag_the_calls_that_they_overlap(void **state)
{
	SCOPED(tracing_deinit) struct tracing tracing;
	tracing_init(&tracing);
	for (int64_t start = 0; start < 60; start += 10) {
		call_builder_enter(&tracing.calls, tracing.threads[0], start, tracing.frames[0]);
		call_builder_exit(&tracing.calls, tracing.threads[0], start + 5, tracing.frames[0]);
	}
	call_builder_lose(&tracing.calls, 3, 46, 49);
	call_builder_lose(&tracing.calls, 0, 17, 18);
	call_builder_lose(&tracing.calls, 4, 12, 31);
	call_builder_finish(&tracing.calls, "lossy", NULL);
	const struct profile *profile = tracing.builder.profile;
	for (size_t i = 0; i < profile->calls.len; i++)
		assert_int_equal(profile->calls.data[i].flags, i >= 1 && i <= 3 ? CALL_LOSSY : 0);
	assert_non_null(
		strstr(profile_string(profile, profile->warnings.data[0]), "8 or more events were lost"));
}

static void an_unfinished_builder_takes_its_calls_back(void **state)
{
	struct tracing tracing;
	tracing_init(&tracing);
	call_builder_enter(&tracing.calls, tracing.threads[0], 0, tracing.frames[0]);
	call_builder_deinit(&tracing.calls);
	assert_int_equal(tracing.builder.profile->calls.len, 0);
	builder_deinit(&tracing.builder);
}

static void the_histogram_covers_every_duration(void **state)
{
	for (size_t i = 0; i < HISTOGRAM_BUCKETS; i++)
		assert_true(histogram_bucket_start(i) < histogram_bucket_start(i + 1));
	assert_true(histogram_bucket_start(HISTOGRAM_BUCKETS) > INT64_MAX);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(any_events_make_calls_that_nest),
		cmocka_unit_test(losses_flag_the_calls_that_they_overlap),
		cmocka_unit_test(an_unfinished_builder_takes_its_calls_back),
		cmocka_unit_test(the_histogram_covers_every_duration),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
