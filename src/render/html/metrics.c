#include "render/html/metrics.h"

#include "analysis/diff/run.h"
#include "profile/heap.h"
#include "profile/waits.h"
#include "render/html/notices.h"

static const char *role_of(const struct profile *profile, const struct metric *metric)
{
	static const struct {
		const char *name, *role;
	} named[] = {{METRIC_WALL, "wall"},
		     {METRIC_WAKER, "wakers"},
		     {METRIC_LIVE_BYTES, "heap"},
		     {METRIC_PEAK_BYTES, "peak"}};
	for (size_t i = 0; i < ARRAY_LEN(named); i++)
		if (strcmp(profile_string(profile, metric->name), named[i].name) == 0)
			return named[i].role;
	if (metric->traits == METRIC_SPAN)
		return "waits";
	bool is_time = strcmp(profile_string(profile, metric->unit), UNIT_NANOSECONDS) == 0;
	return is_time && metric->kind == METRIC_SAMPLED && !(metric->traits & (METRIC_SPAN | METRIC_LEVEL))
		       ? "cpu"
		       : "";
}

/* Of several metrics that could play a role, the first does. */
static const char *unique_role(const struct profile *profile, const struct metric *metric)
{
	const char *role = role_of(profile, metric);
	for (const struct metric *other = profile->metrics.data; other < metric; other++)
		if (strcmp(role_of(profile, other), role) == 0)
			return "";
	return role;
}

static const struct page_metric *shown_as(const struct page_run *run, uint32_t id)
{
	vec_foreach (metric, &run->metrics)
		if (metric->shown_as == id)
			return metric;
	return NULL;
}

static void write_notices(struct json_writer *json, uint32_t id, const struct page_run *runs, size_t count)
{
	json_begin_array(json, "notices");
	for (const struct page_run *run = runs; run < runs + count; run++) {
		const struct page_metric *metric = shown_as(run, id);
		const char *side = run->is_baseline ? "before" : "after";
		AUTO(free)
		char *prefix =
			count == 1 ? xstrdup("") : xasprintf("%s: ", count > SIDE_COUNT ? run->name : side);
		notices_write(json, metric ? metric->view : run->view, prefix);
	}
	json_end_array(json);
}

void page_write_metrics(struct json_writer *json, const struct view *main, const struct page_run *runs,
			size_t count)
{
	static const char *const kinds[METRIC_KIND_COUNT] = {[METRIC_SAMPLED] = "sampled",
							     [METRIC_COUNTED] = "counted",
							     [METRIC_TRACED] = "traced",
							     [METRIC_OTHER] = "sampled"};
	/* A profile without metrics still has notices. */
	static const struct metric none = {.kind = METRIC_COUNTED};
	const struct profile *profile = main->profile;
	json_begin_array(json, "metrics");
	for (uint32_t i = 0; i < MAX(profile->metrics.len, 1); i++) {
		const struct metric *metric = profile->metrics.len ? &profile->metrics.data[i] : &none;
		json_begin_object(json, NULL);
		json_str(json, "name", metric == &none ? STR("samples") : profile_str(profile, metric->name));
		json_str(json, "unit", profile_str(profile, metric->unit));
		json_string(json, "kind", kinds[metric->kind]);
		json_bool(json, "hasWaits", metric->traits & METRIC_SPAN);
		json_string(json, "role", metric == &none ? "" : unique_role(profile, metric));
		write_notices(json, i, runs, count);
		json_end_object(json);
	}
	json_end_array(json);
}

static void write_real(struct json_writer *json, const char *key, double value)
{
	char text[32];
	snprintf(text, sizeof text, "%.17g", value);
	json_number(json, key, text);
}

static void write_sampling(struct json_writer *json, const struct view *view)
{
	SCOPED(run_deinit) struct run run = {0};
	if (view)
		run_init(&run, view, "");
	json_begin_object(json, NULL);
	write_real(json, "allSquares", run.sampling.all_squares);
	write_real(json, "step", run.sampling.step);
	write_real(json, "evenness", run.sampling.evenness);
	json_end_object(json);
}

/* By value, and by count. */
static void write_samplings(struct json_writer *json, const struct page_metric *metric)
{
	const struct view *view = metric ? metric->view : NULL;
	AUTO(view_destroy)
	struct view *counted = view ? view_of_metric(view, view->metric, WEIGHT_SAMPLES) : NULL;
	json_begin_array(json, NULL);
	write_sampling(json, view);
	write_sampling(json, counted);
	json_end_array(json);
}

void page_write_runs(struct json_writer *json, const struct view *main, const struct page_run *runs,
		     size_t count)
{
	json_begin_array(json, "runs");
	for (const struct page_run *run = runs; run < runs + count; run++) {
		json_begin_object(json, NULL);
		json_bool(json, "isBaseline", run->is_baseline);
		json_bool(json, "isPrimary", run->view == main);
		json_begin_array(json, "samplings");
		for (uint32_t i = 0; count > 1 && i < main->profile->metrics.len; i++)
			write_samplings(json, shown_as(run, i));
		json_end_array(json);
		json_end_object(json);
	}
	json_end_array(json);
}
