#include "analysis/diff/run.h"

#include <math.h>

#include "base/map.h"
#include "profile/heap.h"
#include "profile/labels.h"

/* Squares are summed as whole numbers, with this many to the square of a typical weight. */
#define SQUARE_PARTS 0x1p30

static double true_value(const struct view *view, cost_t cost)
{
	return view->decimals ? (double)cost / pow(10, view->decimals) : (double)cost;
}

/* Folded stacks often hold summed periods where they claim counts. A clock's period then shows as a large
 * weight of which all the others are multiples. A clock may run a little apart on each CPU, as Cairn's does,
 * and then only the small multiples tell. Round numbers are no evidence there: true counts such as 10,000,
 * 20,000 and 30,000 are near multiples too, and the periods of such clocks are never round. */
static double find_period(const struct view *view)
{
	enum { LEAST_PERIOD = 10000, LEAST_STACKS = 8, LEAST_SMALL_STACKS = 3, LARGEST_SMALL_MULTIPLE = 8 };
	enum { ROUND_NUMBER = 1000 };
	const double clock_spread = 0.025;
	cost_t least = 0;
	vec_foreach (tally, &view->tallies)
		if (tally->self && (!least || cost_abs(tally->self) < least))
			least = cost_abs(tally->self);
	if (true_value(view, least) < LEAST_PERIOD)
		return 1;
	size_t exact = 0, small = 0;
	vec_foreach (tally, &view->tallies) {
		double multiple = fabs((double)tally->self / (double)least);
		if (multiple < LARGEST_SMALL_MULTIPLE &&
		    fabs(multiple - round(multiple)) > clock_spread * multiple)
			return 1;
		exact += tally->self % least == 0;
		small += multiple < LARGEST_SMALL_MULTIPLE && tally->self % ROUND_NUMBER;
	}
	bool is_period = small >= LEAST_SMALL_STACKS || (exact == view->tallies.len && exact >= LEAST_STACKS);
	return is_period ? true_value(view, least) : 1;
}

/* Each wait is measured, not sampled. A derived metric may hold both waits and ticks of the CPU's clock. */
static bool is_wait(const struct profile *profile, const struct sample *sample)
{
	unsigned traits = profile->metrics.data[sample->metric].traits;
	if (!(traits & METRIC_SPAN) || !(traits & METRIC_DERIVED))
		return traits & METRIC_SPAN;
	return sample->stack != EMPTY_STACK &&
	       profile->frames.data[profile->stacks.data[sample->stack].frame].kind == FRAME_MARKER;
}

static double sample_magnitude(const struct view *view, const struct sample *sample)
{
	bool counts = view_counts_samples(view, sample->metric);
	return fabs(true_value(view, counts ? sample_entries(view->profile, sample) : sample->weight));
}

static bool is_drawn(const struct view *view)
{
	return view->metric != NO_ID && view->profile->metrics.data[view->metric].traits & METRIC_DRAWN;
}

/* An event of size s that is kept with the chance p weighs s / p, and adds the variance (s / p)^2 (1 - p). */
static double drawn_variance(const struct run *run, const struct sample *sample, double weight)
{
	if (view_counts_samples(run->view, sample->metric))
		return weight;
	const struct label *size = label_find(run->view->profile, sample->labels, run->size_label);
	return weight * fmax(weight - (size ? (double)size->number : 1), 0);
}

double run_sample_squares(const struct run *run, const struct sample *sample)
{
	const struct profile *profile = run->view->profile;
	double weight = sample_magnitude(run->view, sample);
	if (run->view->is_estimated || is_wait(profile, sample))
		return 0;
	if (is_drawn(run->view))
		return drawn_variance(run, sample, weight);
	if (profile->metrics.data[sample->metric].kind == METRIC_COUNTED)
		return weight * run->period;
	uint32_t count = sample_entries(profile, sample);
	return count ? weight * weight / count : 0;
}

static void describe_sampling(struct run *run)
{
	const struct view *view = run->view;
	double squares = 0, weights = 0, lightest = INFINITY;
	vec_foreach (sample, &view->profile->samples) {
		double added = sample->metric == view->metric ? run_sample_squares(run, sample) : 0;
		if (added == 0)
			continue;
		squares += added;
		weights += sample_magnitude(view, sample);
		lightest = fmin(lightest, added / sample_magnitude(view, sample));
	}
	if (squares == 0)
		return;
	/* Thinning keeps some of the clock's ticks by chance, and makes those heavier. */
	double evenness = view->profile->counters[COUNTER_THINNED] ? lightest * weights / squares : 1;
	run->sampling = (struct sampling){
		.all_squares = squares, .step = squares / weights, .evenness = is_drawn(view) ? 0 : evenness};
}

/* What tells the view's tallies apart. */
static uint64_t tally_key(struct map *groups, uint32_t thread, uint32_t value, uint32_t stack)
{
	return id_pair(map_number(groups, id_pair(thread, value)), stack);
}

static void square_tallies(struct run *run)
{
	const struct view *view = run->view;
	struct view *squared = &run->squared;
	memset(&squared->tallies, 0, sizeof squared->tallies);
	vec_append(&squared->tallies, view->tallies.data, view->tallies.len);
	SCOPED(map_deinit) struct map numbers = {0}, groups = {0};
	vec_foreach (tally, &squared->tallies) {
		tally->samples = 0;
		map_number(&numbers, tally_key(&groups, tally->thread, tally->value, tally->stack));
	}
	squared->samples = 0;
	if (run->sampling.step == 0)
		return;
	double parts = SQUARE_PARTS / (run->sampling.step * run->sampling.step);
	vec_foreach (sample, &view->profile->samples) {
		uint32_t stack = sample->metric == view->metric ? view_sample_stack(view, sample) : NO_ID;
		uint32_t value = view->value_of_labels ? view->value_of_labels[sample->labels] : 0;
		uint32_t tally =
			stack == NO_ID ? NO_ID
				       : map_get(&numbers, tally_key(&groups, sample->thread, value, stack));
		if (tally == NO_ID)
			continue;
		cost_t added = (cost_t)round(run_sample_squares(run, sample) * parts);
		squared->tallies.data[tally].samples += added;
		squared->samples += added;
	}
}

void run_init(struct run *run, const struct view *view, const char *name)
{
	*run = (struct run){.view = view, .name = name, .period = find_period(view), .squared = *view};
	run->size_label = strcmp(view->unit, UNIT_BYTES) == 0 ? label_name(view->profile, LABEL_SIZE) : NO_ID;
	describe_sampling(run);
	square_tallies(run);
	run->sampling.whole = run_measure(run, (struct run_cost){view->total, run->squared.samples});
}

void run_deinit(struct run *run)
{
	vec_deinit(&run->squared.tallies);
}

struct measure run_measure(const struct run *run, struct run_cost cost)
{
	return (struct measure){true_value(run->view, cost.cost), (double)cost.squares / SQUARE_PARTS *
									  run->sampling.step *
									  run->sampling.step};
}
