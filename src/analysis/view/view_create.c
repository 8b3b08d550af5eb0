/* Making a view: its metric, symbols, filters and tallies. */
#include "analysis/view/filters/filters.h"
#include "analysis/view/metrics.h"
#include "analysis/view/symbols.h"
#include "base/map.h"
#include "profile/building/call_nesting.h"

static struct error *choose_metric(struct view *view)
{
	const struct profile *profile = view->profile;
	TRY(metric_choose(profile, view->options.metric, &view->metric));
	/* What happened inside some calls shows in the samples, not in the calls. */
	uint32_t wall = metric_find(profile, METRIC_WALL);
	if ((view->options.slower_than || view->options.faster_than) && !view->options.metric &&
	    view->options.weighting != WEIGHT_CALLS && wall != NO_ID)
		view->metric = wall;
	struct metric metric =
		view->metric == NO_ID ? (struct metric){0} : profile->metrics.data[view->metric];
	view->is_trace = metric.kind == METRIC_TRACED;
	view->metric_name = profile_string(profile, metric.name);
	view->unit = profile_string(profile, metric.unit);
	view->decimals = metric.decimals;
	if (view->options.weighting == WEIGHT_VALUE)
		return NULL;
	if (view->options.weighting == WEIGHT_CALLS && !view->is_trace)
		return error_new("--weight calls needs a trace, but '%s' is sampled", view->metric_name);
	if (view->options.weighting == WEIGHT_SAMPLES && view->is_trace)
		return error_new("--weight samples needs samples, but this is a trace; try --weight calls");
	view->unit = view->is_trace ? "calls" : "samples";
	view->decimals = metric.kind == METRIC_COUNTED ? metric.decimals : 0;
	return NULL;
}

static struct tally *tally_for(struct view *view, struct map *index, uint32_t thread, uint32_t stack)
{
	uint32_t *slot = map_slot(index, id_pair(thread, stack));
	if (*slot == NO_ID)
		*slot = (uint32_t)vec_push(&view->tallies, (struct tally){.thread = thread, .stack = stack});
	return &view->tallies.data[*slot];
}

/* Most stacks belong to one thread, so `latest`, the tally that each had last, saves hashing. */
static inline struct tally *tally_by_stack(struct view *view, struct map *index, uint32_t *latest,
					   uint32_t thread, uint32_t stack)
{
	if (latest[stack] == NO_ID || view->tallies.data[latest[stack]].thread != thread) {
		struct tally *tally = tally_for(view, index, thread, stack);
		latest[stack] = (uint32_t)(tally - view->tallies.data);
	}
	return &view->tallies.data[latest[stack]];
}

/* `owners` numbers the pairs of thread and value. */
static struct tally *tally_for_value(struct view *view, struct map *index, struct map *owners,
				     const struct sample *sample, uint32_t stack)
{
	uint32_t value = view->value_of_labels[sample->labels];
	struct tally *tally =
		tally_for(view, index, map_number(owners, id_pair(sample->thread, value)), stack);
	tally->thread = sample->thread;
	tally->value = value;
	return tally;
}

static void tally_samples(struct view *view, struct map *index)
{
	SCOPED(map_deinit) struct map owners = {0};
	AUTO_VEC id_vec latest = {0};
	vec_resize(&latest, view->stacks->len, 0xff);
	vec_foreach (sample, &view->profile->samples) {
		if (sample->metric != view->metric)
			continue;
		view->unfiltered_total += view_counts_samples(view, sample->metric)
						  ? sample_entries(view->profile, sample)
						  : sample->weight;
		uint32_t stack = view_sample_stack(view, sample);
		if (stack == NO_ID)
			continue;
		struct tally *tally =
			view->value_of_labels
				? tally_for_value(view, index, &owners, sample, stack)
				: tally_by_stack(view, index, latest.data, sample->thread, stack);
		tally->self += view_sample_cost(view, sample);
		uint64_t count = sample_count(view->profile, sample);
		tally->samples += count;
		if (stack_end_status(sample->end) == STATUS_TRUNCATED)
			view->truncated_samples += count;
	}
}

/* The calls of one thread with one stack of the profile. */
struct call_sum {
	cost_t duration;
	uint64_t calls;
	uint32_t thread, stack;
};

/* Self time needs no order among the calls: each adds its duration to its own stack, and takes it from
 * its caller's. */
static void tally_call_sum(struct view *view, struct map *index, const struct call_sum *sum)
{
	bool by_calls = view->options.weighting == WEIGHT_CALLS;
	uint32_t caller = view->enclosing[sum->stack];
	if (view->stack_of[sum->stack] != NO_ID) {
		struct tally *tally = tally_for(view, index, sum->thread, view->stack_of[sum->stack]);
		uint64_t calls = view->keeps_call[sum->stack] ? sum->calls : 0;
		tally->calls += calls;
		tally->self += by_calls ? calls : sum->duration;
	}
	if (!by_calls && caller != EMPTY_STACK && view->stack_of[caller] != NO_ID)
		tally_for(view, index, sum->thread, view->stack_of[caller])->self -= sum->duration;
}

static void tally_calls(struct view *view, struct map *index)
{
	SCOPED(map_deinit) struct map numbers = {0};
	AUTO_VEC VEC(struct call_sum) sums = {0};
	vec_reserve(&sums, 1);
	vec_foreach (whole, &view->profile->calls) {
		struct call call = *whole;
		if (!view_clip_call(view, &call))
			continue;
		uint32_t number = map_number(&numbers, id_pair(call.thread, call.stack));
		if (number == sums.len)
			vec_push(&sums, (struct call_sum){.thread = call.thread, .stack = call.stack});
		sums.data[number].duration += call.duration;
		sums.data[number].calls++;
	}
	view->unfiltered_total = view->options.weighting == WEIGHT_CALLS ? view->profile->calls.len
									 : metric_traced_total(view->profile);
	vec_foreach (sum, &sums)
		tally_call_sum(view, index, sum);
}

static void tally_all(struct view *view)
{
	SCOPED(map_deinit) struct map index = {0};
	if (view->is_trace)
		tally_calls(view, &index);
	else
		tally_samples(view, &index);
	vec_foreach (tally, &view->tallies) {
		view->total += tally->self;
		view->samples += tally->samples;
		view->calls += tally->calls;
	}
}

/* Estimated stacks stand for no samples, so any that the view has came from another input. */
static void examine_edges(struct view *view)
{
	bool is_unchanged = view->stacks == &view->profile->stacks && view->total == view->unfiltered_total &&
			    view->tallies.len && !view->samples && view->options.weighting == WEIGHT_VALUE;
	vec_foreach (edge, &view->profile->edges) {
		if (edge->metric != view->metric)
			continue;
		view->is_estimated = true;
		view->has_exact_edges = is_unchanged;
		view->edges_count_calls |= is_unchanged && edge->calls;
	}
}

struct error *view_create(const struct profile *profile, const struct view_options *options,
			  struct view **result)
{
	AUTO(view_destroy) struct view *view = xcalloc(1, sizeof *view);
	view->profile = profile;
	view->options = *options;
	TRY(choose_metric(view));
	if (profile->calls.len)
		view->enclosing = profile_enclosing_stacks(profile);
	collect_symbols(view);
	TRY(filter_threads(view));
	TRY(filter_time(view));
	TRY(filter_labels(view));
	TRY(filter_calls(view));
	TRY(filter_stacks(view));
	tally_all(view);
	examine_edges(view);
	*result = TAKE(view);
	return NULL;
}

void view_destroy(struct view *view)
{
	if (!view)
		return;
	vec_deinit(&view->symbols);
	free(view->symbol_of_function);
	free(view->merges_tiers);
	arena_deinit(&view->names);
	stacks_deinit(&view->rewritten);
	free(view->stack_of);
	free(view->keeps_call);
	free(view->enclosing);
	vec_deinit(&view->windows.each);
	free(view->windows.owner_of_thread);
	free(view->keeps_thread);
	free(view->keeps_labels);
	strset_deinit(&view->values);
	free(view->value_of_labels);
	free(view->metric_has_waits);
	free(view->process_name_of_thread);
	vec_deinit(&view->tallies);
	vec_foreach (note, &view->notes)
		free(*note);
	vec_deinit(&view->notes);
	free(view);
}
