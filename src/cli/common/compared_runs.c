#include "cli/common/compared_runs.h"

#include "analysis/diff/align.h"
#include "analysis/diff/match_namesakes.h"
#include "analysis/view/metrics.h"
#include "cli/messages.h"

void compared_runs_deinit(struct compared_runs *runs)
{
	comparison_deinit(&runs->comparison);
	while (runs->opened.len)
		opened_profile_deinit(&vec_pop(&runs->opened));
	vec_deinit(&runs->opened);
}

static struct error *open_run(struct compared_runs *runs, const struct profile_options *shared,
			      const char *path)
{
	vec_push(&runs->opened, (struct opened_profile){0});
	return opened_profile_init_quietly(&vec_last(&runs->opened), shared, &path, 1);
}

static struct error *open_two_columns(struct compared_runs *runs, struct profile_options shared,
				      const char *path)
{
	if (shared.view.metric)
		return error_usage("--metric needs two profiles");
	TRY(open_run(runs, &shared, path));
	if (!metrics_are_comparison(runs->opened.data[0].profile))
		return error_usage(
			"a second profile is needed, since %s is not folded stacks with two counts", path);
	vec_push(&runs->opened,
		 (struct opened_profile){.view = TAKE(runs->opened.data[0].view), .name = xstrdup(path)});
	shared.view.metric = METRIC_BEFORE;
	return view_create(runs->opened.data[0].profile, &shared.view, &runs->opened.data[0].view);
}

/* One recording against itself: its other calls, and then the slow ones. */
static struct error *open_fast_and_slow(struct compared_runs *runs, struct profile_options shared,
					const char *path)
{
	TRY(open_run(runs, &shared, path));
	vec_push(&runs->opened,
		 (struct opened_profile){.view = TAKE(runs->opened.data[0].view), .name = xstrdup(path)});
	shared.view.faster_than = TAKE(shared.view.slower_than);
	return view_create(runs->opened.data[0].profile, &shared.view, &runs->opened.data[0].view);
}

/* After a change to the profile, or for another metric if one is given. */
static struct error *renew_view(struct opened_profile *opened, const char *metric)
{
	struct view_options options = opened->view->options;
	options.metric = metric ? metric : options.metric;
	view_destroy(TAKE(opened->view));
	return view_create(opened->profile, &options, &opened->view);
}

static struct error *align_names(struct compared_runs *runs)
{
	AUTO_VEC VEC(struct profile *) profiles = {0};
	vec_foreach (opened, &runs->opened)
		vec_push(&profiles, opened->profile);
	SCOPED(strset_deinit) struct strset rebuilt = {0};
	align_find_rebuilt(profiles.data, profiles.len, &rebuilt);
	vec_foreach (module, &rebuilt.items)
		say("the builds of %s differ, so its code without names is compared as one function, [%s]",
		    module->ptr, module->ptr);
	vec_foreach (opened, &runs->opened) {
		bool has_changed = rebuilt.items.len > 0;
		align_unnamed_code(opened->profile, &rebuilt);
		vec_foreach (other, &profiles)
			has_changed |= align_thread_frames(opened->profile, *other);
		if (has_changed)
			TRY(renew_view(opened, NULL));
	}
	return NULL;
}

static bool has_metric(const struct profile *profile, const char *name)
{
	vec_foreach (metric, &profile->metrics)
		if (strcmp(profile_string(profile, metric->name), name) == 0)
			return true;
	return false;
}

static bool shows_metric(const struct opened_profile *opened, const char *name)
{
	return strcmp(opened->view->metric_name, name) == 0;
}

/* The first metric that one file would show and all the others have; NULL if there is none. */
static const char *shared_metric(const struct compared_runs *runs)
{
	vec_foreach (leader, &runs->opened) {
		bool is_shared = true;
		vec_foreach (other, &runs->opened)
			is_shared &= has_metric(other->profile, leader->view->metric_name);
		if (is_shared)
			return leader->view->metric_name;
	}
	return NULL;
}

static struct error *agree_on_metric(struct compared_runs *runs)
{
	const struct opened_profile *first = runs->opened.data, *last = &vec_last(&runs->opened);
	const char *metric = shared_metric(runs);
	if (!metric) {
		mention_other_metrics(first->view);
		mention_other_metrics(last->view);
		return NULL;
	}
	bool had_agreed = true;
	vec_foreach (opened, &runs->opened) {
		if (shows_metric(opened, metric))
			continue;
		had_agreed = false;
		TRY(renew_view(opened, metric));
	}
	if (had_agreed)
		mention_other_metrics((last->profile->metrics.len > 1 ? last : first)->view);
	else
		say("comparing %s in %s; --metric chooses another", metric,
		    runs->opened.len > SIDE_COUNT ? "all" : "both");
	return NULL;
}

static struct error *open_sides(struct compared_runs *runs, const struct profile_options *shared,
				const name_vec paths[SIDE_COUNT], const char *const times[SIDE_COUNT])
{
	for (enum side side = BEFORE; side < SIDE_COUNT; side++) {
		struct profile_options options = *shared;
		options.view.time = times[side] ?: options.view.time;
		vec_foreach (path, &paths[side]) {
			TRY(open_run(runs, &options, *path));
			char **name = &vec_last(&runs->opened).name;
			AUTO(free) char *bare = times[side] ? TAKE(*name) : NULL;
			*name = bare ? xasprintf("%s at %s", bare, times[side]) : *name;
		}
	}
	TRY(align_names(runs));
	return shared->view.metric ? NULL : agree_on_metric(runs);
}

static struct error *compare(struct compared_runs *runs, size_t runs_before, bool normalize)
{
	const struct opened_profile *firsts[SIDE_COUNT] = {runs->opened.data,
							   runs->opened.data + runs_before};
	vec_foreach (opened, &runs->opened) {
		enum side side = opened < firsts[AFTER] ? BEFORE : AFTER;
		if (opened->view->total && firsts[side]->view->total &&
		    !views_have_one_unit(firsts[side]->view, opened->view))
			return error_new("%s has %s and %s has %s, so they cannot be runs of one side",
					 firsts[side]->name, view_unit_noun(firsts[side]->view), opened->name,
					 view_unit_noun(opened->view));
		comparison_add(&runs->comparison, side, opened->view, opened->name);
	}
	const struct view *before = firsts[BEFORE]->view, *after = firsts[AFTER]->view;
	if (!normalize && before->metric != NO_ID && after->metric != NO_ID &&
	    !views_have_one_unit(before, after)) {
		say("%s cannot be compared with %s, so the comparison is normalized: it shows how the "
		    "shares changed, and not whether the whole grew",
		    view_unit_noun(before), view_unit_noun(after));
		normalize = true;
	}
	comparison_finish(&runs->comparison, normalize);
	return NULL;
}

struct error *compared_runs_init(struct compared_runs *runs, const struct profile_options *shared,
				 const name_vec paths[SIDE_COUNT], const char *const times[SIDE_COUNT],
				 bool normalize)
{
	struct profile_options options = *shared;
	options.view.names_only = true;
	if (paths[AFTER].len)
		TRY(open_sides(runs, &options, paths, times));
	else if (options.view.slower_than)
		TRY(open_fast_and_slow(runs, options, paths[BEFORE].data[0]));
	else
		TRY(open_two_columns(runs, options, paths[BEFORE].data[0]));
	AUTO_VEC VEC(struct view *) views = {0};
	vec_foreach (opened, &runs->opened)
		vec_push(&views, opened->view);
	match_namesakes(views.data, views.len);
	return compare(runs, paths[BEFORE].len, normalize || (!paths[AFTER].len && options.view.slower_than));
}
