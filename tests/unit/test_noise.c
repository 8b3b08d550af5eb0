/* Seeded simulations of the gate: how often it fails an unchanged program, and what it catches. The table in
 * docs/comparing.md has the changes that the last test is held to. */
#include "support.h"

#include <math.h>

#include "analysis/diff/noise.h"
#include "base/vec.h"

enum { FUNCTIONS = 2000, MOST_RUNS = 20, CALLEES = 3 };

struct experiment {
	size_t runs; /* a side */
	double samples;
	double run_spread;	/* by how much the time of a run varies */
	double function_spread; /* and that of each function besides */
};

struct trial {
	uint64_t seed;
	struct measure self[FUNCTIONS][MOST_RUNS], total[FUNCTIONS][MOST_RUNS];
	struct sampling samplings[MOST_RUNS];
};

static double uniform(uint64_t *seed)
{
	return ((double)random_below(seed, 1 << 30) + 0.5) / (1 << 30);
}

static double normal(uint64_t *seed)
{
	return sqrt(-2 * log(uniform(seed))) * cos(2 * M_PI * uniform(seed));
}

/* Function 0 is main, and function i is called by (i - 1) / CALLEES. Self costs follow Zipf's law, with the
 * hottest among the leaves. */
static void draw_run(struct trial *trial, const struct experiment *experiment, size_t run)
{
	static double bounds[FUNCTIONS];
	double sum = 0, usual_sum = 0;
	for (size_t i = 0; i < FUNCTIONS; i++) {
		double usual = 1 / (double)(1 + (FUNCTIONS - 1 - i) * 331 % FUNCTIONS);
		bounds[i] = sum +=
			usual * (1 + experiment->function_spread * 3.46 * (uniform(&trial->seed) - 0.5));
		usual_sum += usual;
		trial->self[i][run] = (struct measure){0};
	}
	double time =
		experiment->samples * sum / usual_sum * (1 + experiment->run_spread * normal(&trial->seed));
	double count = floor(time + uniform(&trial->seed));
	for (int sample = 0; sample < count; sample++) {
		double drawn = uniform(&trial->seed) * sum;
		trial->self[PARTITION_POINT(i, FUNCTIONS - 1, bounds[i] < drawn)][run].cost++;
	}
	for (size_t i = 0; i < FUNCTIONS; i++) {
		trial->self[i][run].squares = trial->self[i][run].cost;
		trial->total[i][run] = trial->self[i][run];
	}
	for (size_t i = FUNCTIONS - 1; i; i--) {
		struct measure *caller = &trial->total[(i - 1) / CALLEES][run];
		caller->squares = caller->cost += trial->total[i][run].cost;
	}
	trial->samplings[run] = (struct sampling){{count, count}, count, 1, 1};
}

static bool has_grown(const struct noise_test *test, const struct measure *measures)
{
	double growth = 0;
	for (size_t runs = test->sides[BEFORE].count, i = 0; i < runs; i++)
		growth += measures[runs + i].cost - measures[i].cost;
	return growth > 0 && !noise_judge(test, measures).is_noise;
}

/* Of 1,000 comparisons with the strictest gate there is: --fail-above 0, on every row. */
static int count_false_alarms(struct experiment experiment)
{
	AUTO(free) struct trial *trial = xcalloc(1, sizeof *trial);
	trial->seed = 1;
	struct noise_test test;
	int alarms = 0;
	for (int i = 0; i < 1000; i++) {
		for (size_t run = 0; run < SIDE_COUNT * experiment.runs; run++)
			draw_run(trial, &experiment, run);
		noise_test_init(&test, (struct runs){trial->samplings, experiment.runs},
				(struct runs){trial->samplings + experiment.runs, experiment.runs}, false);
		bool fails = false;
		for (size_t row = 0; row < FUNCTIONS && !fails; row++)
			fails = has_grown(&test, trial->self[row]) || has_grown(&test, trial->total[row]);
		alarms += fails;
	}
	print_message("%d of 1000 fail\n", alarms);
	return alarms;
}

static void one_run_a_side_of_an_unchanged_program_passes(void **state)
{
	assert_in_range(count_false_alarms((struct experiment){.runs = 1, .samples = 5000}), 0, 9);
}

static void five_runs_a_side_that_vary_pass(void **state)
{
	assert_in_range(count_false_alarms((struct experiment){5, 1000, 0.07, 0.05}), 0, 9);
}

struct rise {
	size_t runs;
	double samples, run_spread;
	double share;	/* of the function that grows */
	double percent; /* of the whole */
};

static double draw_count(uint64_t *seed, double samples, double share)
{
	return round(samples * share + sqrt(samples * share * (1 - share)) * normal(seed));
}

static int count_catches(struct rise rise)
{
	uint64_t seed = 1;
	int catches = 0;
	for (int i = 0; i < 200; i++) {
		struct sampling samplings[MOST_RUNS];
		struct measure measures[MOST_RUNS] = {0};
		for (size_t run = 0; run < SIDE_COUNT * rise.runs; run++) {
			double added = run < rise.runs ? 0 : rise.percent / 100;
			double count =
				floor(rise.samples * (1 + added) * (1 + rise.run_spread * normal(&seed)) +
				      uniform(&seed));
			double own = draw_count(&seed, count, (rise.share + added) / (1 + added));
			samplings[run] = (struct sampling){{count, count}, count, 1, 1};
			measures[run] = (struct measure){own, own};
		}
		struct noise_test test;
		noise_test_init(&test, (struct runs){samplings, rise.runs},
				(struct runs){samplings + rise.runs, rise.runs}, false);
		catches += has_grown(&test, measures);
	}
	return catches;
}

static void the_rises_in_the_manual_are_caught_nine_times_in_ten(void **state)
{
	static const struct rise rises[] = {
		{1, 1000, 0, 1, 0.3},	     {1, 1000, 0, 0.1, 8},	 {1, 10000, 0, 1, 0.1},
		{1, 10000, 0, 0.1, 2.5},     {5, 1000, 0.02, 1, 8},	 {5, 1000, 0.02, 0.1, 7},
		{5, 10000, 0.02, 1, 8},	     {5, 10000, 0.02, 0.1, 2.5}, {10, 10000, 0.02, 1, 4.5},
		{10, 10000, 0.02, 0.1, 1.5}, {5, 1000, 0.07, 1, 29},	 {5, 1000, 0.07, 0.1, 9},
		{10, 1000, 0.07, 1, 16},     {10, 1000, 0.07, 0.1, 4},
	};
	for (size_t i = 0; i < ARRAY_LEN(rises); i++)
		assert_in_range(count_catches(rises[i]), 180, 200);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(one_run_a_side_of_an_unchanged_program_passes),
		cmocka_unit_test(five_runs_a_side_that_vary_pass),
		cmocka_unit_test(the_rises_in_the_manual_are_caught_nine_times_in_ten),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
