#include "analysis/diff/comparison.h"

#include <math.h>

#define PERF_MODIFIERS "ukhIGHpPSDWebRX"

/* An event stays the same whatever its modifiers, such as :u. What follows a tracepoint's colon is its name.
 */
static struct str without_modifiers(const char *event)
{
	const char *colon = strrchr(event, ':');
	bool has_modifiers = colon && !colon[1 + strspn(colon + 1, PERF_MODIFIERS)];
	return has_modifiers ? str_between(event, colon) : str_from(event);
}

bool views_have_one_unit(const struct view *a, const struct view *b)
{
	return str_equal(without_modifiers(view_unit_noun(a)), without_modifiers(view_unit_noun(b)));
}

void comparison_add(struct comparison *comparison, enum side side, const struct view *view, const char *name)
{
	struct run run;
	run_init(&run, view, name);
	vec_push(&comparison->runs, run);
	comparison->counts[side]++;
}

static cost_t with_decimals(cost_t cost, const struct view *from, const struct view *to)
{
	for (unsigned decimals = from->decimals; decimals < to->decimals; decimals++)
		cost *= 10;
	return cost;
}

static cost_t divide_rounding(cost_t sum, size_t count)
{
	return count > 1 ? (sum + (sum < 0 ? -1 : 1) * (cost_t)(count / 2)) / (cost_t)count : sum;
}

static void average_side(struct comparison *comparison, enum side side)
{
	const struct run *runs = comparison_runs(comparison, side);
	size_t count = comparison->counts[side];
	struct view *mean = &comparison->sides[side];
	*mean = *runs[0].view;
	memset(&mean->tallies, 0, sizeof mean->tallies);
	for (size_t i = 1; i < count; i++)
		mean->decimals = MAX(MAX(mean->decimals, runs[i].view->decimals), 1);
	cost_t total = 0, unfiltered = 0, samples = 0, truncated = 0, calls = 0;
	for (size_t i = 0; i < count; i++) {
		const struct view *view = runs[i].view;
		total += with_decimals(view->total, view, mean);
		unfiltered += with_decimals(view->unfiltered_total, view, mean);
		samples += view->samples;
		truncated += view->truncated_samples;
		calls += view->calls;
	}
	mean->total = divide_rounding(total, count);
	mean->unfiltered_total = divide_rounding(unfiltered, count);
	mean->samples = divide_rounding(samples, count);
	mean->truncated_samples = divide_rounding(truncated, count);
	mean->calls = (uint64_t)divide_rounding(calls, count);
}

void comparison_finish(struct comparison *comparison, bool normalize)
{
	comparison->normalize = normalize;
	average_side(comparison, BEFORE);
	average_side(comparison, AFTER);
	bool before_is_finer =
		!normalize && comparison->sides[BEFORE].decimals > comparison->sides[AFTER].decimals;
	comparison->scale = &comparison->sides[before_is_finer ? BEFORE : AFTER];

	comparison->samplings = xcalloc(comparison->runs.len, sizeof *comparison->samplings);
	AUTO(free) struct run_cost *wholes = xcalloc(comparison->runs.len, sizeof *wholes);
	for (size_t i = 0; i < comparison->runs.len; i++) {
		const struct run *run = &comparison->runs.data[i];
		comparison->samplings[i] = run->sampling;
		wholes[i] = (struct run_cost){run->view->total, run->squared.samples};
	}
	const size_t *counts = comparison->counts;
	noise_test_init(&comparison->test, (struct runs){comparison->samplings, counts[BEFORE]},
			(struct runs){comparison->samplings + counts[BEFORE], counts[AFTER]}, normalize);
	comparison->whole = comparison_judge(comparison, wholes);
}

void comparison_deinit(struct comparison *comparison)
{
	vec_foreach (run, &comparison->runs)
		run_deinit(run);
	vec_deinit(&comparison->runs);
	free(comparison->samplings);
}

/* A cost of one side, in the unit of the scale. */
static cost_t scaled(const struct comparison *comparison, enum side side, cost_t cost)
{
	const struct view *view = &comparison->sides[side];
	if (!comparison->normalize || side == AFTER)
		return with_decimals(cost, view, comparison->scale);
	if (!view->total)
		return 0;
	return (cost_t)roundl((long double)cost * (long double)comparison->scale->total /
			      (long double)view->total);
}

static void set_growth(const struct comparison *comparison, struct change *change)
{
	const struct view *before = &comparison->sides[BEFORE], *after = &comparison->sides[AFTER];
	change->growth = scaled(comparison, AFTER, change->costs[AFTER]) -
			 scaled(comparison, BEFORE, change->costs[BEFORE]);
	if (comparison->normalize || !before->total)
		change->percent = cost_percent(change->costs[AFTER], after->total) -
				  cost_percent(change->costs[BEFORE], before->total);
	else
		change->percent =
			cost_percent(change->growth, cost_abs(scaled(comparison, BEFORE, before->total)));
}

static void set_verdict(const struct comparison *comparison, struct change *change, struct verdict verdict)
{
	const double *wholes = comparison->test.wholes;
	for (enum side side = BEFORE; side < SIDE_COUNT; side++) {
		double interval = verdict.intervals[side] * (comparison->normalize ? fabs(wholes[side]) : 1);
		change->intervals[side] = (cost_t)round(interval * pow(10, comparison->sides[side].decimals));
		change->compared[side] = verdict.means[change->percent == 0 ? AFTER : side];
	}
	double whole = comparison->normalize ? 1 : fabs(wholes[wholes[BEFORE] != 0 ? BEFORE : AFTER]);
	change->margin_percent = whole > 0 ? 100 * verdict.margin / whole : 0;
	change->is_noise = change->percent != 0 && verdict.is_noise;
}

struct change comparison_judge(const struct comparison *comparison, const struct run_cost *costs)
{
	struct change change = {0};
	AUTO(free) struct measure *measures = xcalloc(comparison->runs.len, sizeof *measures);
	for (size_t i = 0; i < comparison->runs.len; i++) {
		const struct run *run = &comparison->runs.data[i];
		enum side side = comparison_side(comparison, i);
		change.costs[side] += with_decimals(costs[i].cost, run->view, &comparison->sides[side]);
		measures[i] = run_measure(run, costs[i]);
	}
	for (enum side side = BEFORE; side < SIDE_COUNT; side++)
		change.costs[side] = divide_rounding(change.costs[side], comparison->counts[side]);
	set_growth(comparison, &change);
	set_verdict(comparison, &change, noise_judge(&comparison->test, measures));
	return change;
}
