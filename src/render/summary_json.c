#include "analysis/tables/census.h"
#include "analysis/view/metrics.h"
#include "base/json_writer.h"
#include "profile/vocabulary.h"
#include "render/summary.h"
#include "render/summary_context.h"

static void write_stacks(struct json_writer *json, const struct census *census)
{
	json_begin_object(json, "stacks");
	for (size_t i = 0; i < STACK_STATUS_COUNT; i++)
		json_number(json, stack_status_terms[i].key, cost_text(census->by_status[i], 0).digits);
	json_end_object(json);
	json_begin_object(json, "stack_ends");
	for (size_t i = 0; i < STACK_END_COUNT; i++)
		json_number(json, stack_end_terms[i].key, cost_text(census->by_end[i], 0).digits);
	json_end_object(json);
}

static void write_metrics(struct json_writer *json, const struct profile *profile)
{
	AUTO(free) struct metric_total *totals = metric_totals(profile);
	json_begin_array(json, "metrics");
	for (size_t i = 0; i < profile->metrics.len; i++) {
		const struct metric *metric = &profile->metrics.data[i];
		json_begin_object(json, NULL);
		json_str(json, "name", profile_str(profile, metric->name));
		json_str(json, "unit", profile_str(profile, metric->unit));
		json_number(json, "samples",
			    cost_text(metric->kind == METRIC_TRACED ? 0 : totals[i].samples, 0).digits);
		json_number(json, "total", cost_text(totals[i].total, metric->decimals).digits);
		json_end_object(json);
	}
	json_end_array(json);
}

static void write_modules(struct json_writer *json, const struct view *view, const struct census *census)
{
	json_begin_array(json, "modules");
	vec_foreach (share, &census->modules) {
		const struct module *module = &view->profile->modules.data[share->module];
		json_begin_object(json, NULL);
		json_str(json, "path", profile_str(view->profile, module->path));
		json_str(json, "build_id", profile_str(view->profile, module->build_id));
		json_string(json, "state", module_state_terms[module->state].key);
		json_number(json, "total", cost_text(share->total, view->decimals).digits);
		json_end_object(json);
	}
	json_end_array(json);
}

void summary_write_json(const struct view *view, FILE *out)
{
	const struct profile *profile = view->profile;
	SCOPED(census_deinit) struct census census;
	census_init(&census, view);
	SCOPED(json_writer_deinit) struct json_writer json;
	json_writer_init(&json, out, true);
	json_begin_object(&json, NULL);
	json_str(&json, "format", profile_str(profile, profile->format));
	json_str(&json, "engine", profile_str(profile, profile->engine));
	json_str(&json, "command", profile_str(profile, profile->command));
	json_number(&json, "samples", cost_text(census.samples, 0).digits);
	json_uint(&json, "calls", view->is_trace ? view->calls : profile->calls.len);
	json_uint(&json, "threads", census.threads);
	json_uint(&json, "processes", census.processes);
	if (census.duration >= 0)
		json_int(&json, "duration_ns", census.duration);
	else
		json_null(&json, "duration_ns");
	if (profile->cpu_time_ns)
		json_uint(&json, "cpu_time_ns", profile->cpu_time_ns);
	else
		json_null(&json, "cpu_time_ns");
	json_bool(&json, "user_only", profile->user_only);
	for (size_t i = 0; i < COUNTER_COUNT; i++)
		json_uint(&json, counter_terms[i].key, profile->counters[i]);
	write_stacks(&json, &census);
	write_metrics(&json, profile);
	write_modules(&json, view, &census);
	summary_context_write_json(profile, &json);
	json_begin_array(&json, "warnings");
	vec_foreach (warning, &profile->warnings)
		json_str(&json, NULL, profile_str(profile, *warning));
	json_end_array(&json);
	json_end_object(&json);
}
