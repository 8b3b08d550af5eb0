#include "formats/export.h"

#include <ctype.h>

/* The file of a function's code goes before that of its declaration, which may be a header. */
struct symbol_place *export_sources(const struct view *view)
{
	const struct profile *profile = view->profile;
	struct symbol_place *sources = xcalloc(view->symbols.len, sizeof *sources);
	vec_foreach (frame, &profile->frames) {
		struct symbol_place *source = &sources[view->symbol_of_function[frame->function]];
		if (!source->file)
			source->file = frame->file;
	}
	for (size_t i = 0; i < view->symbols.len; i++) {
		const struct function *function = &profile->functions.data[view->symbols.data[i].function];
		if (!sources[i].file || sources[i].file == function->file)
			sources[i] = (struct symbol_place){function->file, function->line};
	}
	return sources;
}

bool export_includes_metric(const struct view *view, uint32_t metric)
{
	return metric != view->metric && !view->options.metric && !view->is_trace &&
	       view->options.weighting == WEIGHT_VALUE &&
	       view->profile->metrics.data[metric].kind != METRIC_TRACED;
}

struct error *export_negative_error(const char *format)
{
	return error_new("the profile has negative costs, which %s cannot hold; pprof and folded can",
			 format);
}

struct interval export_times(const struct view *view)
{
	struct interval times;
	AUTO_VEC interval_vec gaps = {0};
	if (!profile_time_span(view->profile, &times.start, &times.end))
		return profile_find_gaps(view->profile, &gaps);
	times.start = MIN(MAX(times.start, view->from), MAX_TIME);
	times.end = MAX(MIN(times.end, view->to), times.start);
	return times;
}

char *export_type_name(const char *metric, const char *unit)
{
	struct str name = str_from(metric), event = str_split(&name, ':');
	bool is_clock = str_equal(event, STR("cpu-clock")) || str_equal(event, STR("task-clock"));
	char *type = xstrdup(is_clock && strcmp(unit, UNIT_NANOSECONDS) == 0 ? "cpu" : metric);
	for (char *at = type; *at; at++)
		*at = isascii(*at) && isalnum(*at) ? *at : '_';
	return type;
}
