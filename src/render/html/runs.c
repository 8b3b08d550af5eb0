#include "render/html/runs.h"

/* A diff's chosen metrics always pair up; the others do if they are alike. */
static uint32_t pair_metric(const struct view *main, const struct view *view, uint32_t metric)
{
	if (view == main)
		return metric;
	if (metric == view->metric)
		return main->metric;
	const struct metric *ours = &view->profile->metrics.data[metric];
	for (uint32_t i = 0; i < main->profile->metrics.len; i++) {
		const struct metric *theirs = &main->profile->metrics.data[i];
		if (i != main->metric && ours->kind == theirs->kind &&
		    str_equal(profile_str(view->profile, ours->name),
			      profile_str(main->profile, theirs->name)))
			return i;
	}
	return NO_ID;
}

struct view *view_of_metric(const struct view *view, uint32_t metric, enum weighting weighting)
{
	struct view_options options = view->options;
	options.metric = profile_string(view->profile, view->profile->metrics.data[metric].name);
	options.weighting = weighting;
	AUTO(view_destroy) struct view *made = NULL;
	AUTO(error_destroy) struct error *error = view_create(view->profile, &options, &made);
	return error ? NULL : TAKE(made);
}

void page_run_init(struct page_run *run, const struct view *view, const struct view *main, const char *name)
{
	*run = (struct page_run){.view = view, .name = name};
	for (uint32_t i = 0; i < view->profile->metrics.len; i++) {
		struct page_metric metric = {.shown_as = pair_metric(main, view, i)};
		if (i == view->metric && view->options.weighting == WEIGHT_VALUE)
			metric.view = view;
		else if (metric.shown_as != NO_ID)
			metric.view = metric.made = view_of_metric(view, i, WEIGHT_VALUE);
		if (!metric.view)
			metric.shown_as = NO_ID;
		vec_push(&run->metrics, metric);
	}
}

void page_run_deinit(struct page_run *run)
{
	vec_foreach (metric, &run->metrics)
		view_destroy(metric->made);
	vec_deinit(&run->metrics);
}
