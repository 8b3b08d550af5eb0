#include "render/html/series.h"

#include <sys/param.h>

#include "render/html/packing.h"

struct series {
	uint32_t thread, metric;
	bool timed;
	id_vec members; /* indices of samples or of calls */
};

struct writer {
	const struct series_output *output;
	const struct view *view;
	struct stack_import import;
	int64_t origin; /* time 0 in the page, as for --time */
	VEC(struct series) series;
	struct map index;
};

static void writer_deinit(struct writer *writer)
{
	stack_import_deinit(&writer->import);
	vec_foreach (series, &writer->series)
		vec_deinit(&series->members);
	vec_deinit(&writer->series);
	map_deinit(&writer->index);
}

static void add_member(struct writer *writer, struct series series, uint32_t member)
{
	uint32_t *slot = map_slot(&writer->index, id_pair(series.thread, series.metric << 1 | series.timed));
	if (*slot == NO_ID)
		*slot = (uint32_t)vec_push(&writer->series, series);
	vec_push(&writer->series.data[*slot].members, member);
}

static void gather_samples(struct writer *writer)
{
	const struct profile *profile = writer->view->profile;
	for (uint32_t i = 0; i < profile->samples.len; i++) {
		const struct sample *sample = &profile->samples.data[i];
		struct series series = {
			.thread = sample->thread, .metric = sample->metric, .timed = sample->time != NO_TIME};
		if (view_sample_stack(writer->view, sample) != NO_ID)
			add_member(writer, series, i);
	}
}

/* A call that the filters drop stays, since its time must still be taken from its caller's. */
static void gather_calls(struct writer *writer, uint32_t metric)
{
	const struct profile *profile = writer->view->profile;
	for (uint32_t i = 0; i < profile->calls.len; i++) {
		struct call call = profile->calls.data[i];
		if (view_clip_call(writer->view, &call))
			add_member(writer,
				   (struct series){.thread = call.thread, .metric = metric, .timed = true},
				   i);
	}
}

static int compare_times(const void *left, const void *right, void *context)
{
	const struct sample *samples = context;
	uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
	return samples[a].time == samples[b].time ? COMPARE(a, b) : COMPARE(samples[a].time, samples[b].time);
}

/* Columns: stack, weight, count and, if timed, the time since the sample before. */
static void pack_samples(struct writer *writer, struct series *series)
{
	const struct profile *profile = writer->view->profile;
	const struct sample *samples = profile->samples.data;
	struct strbuf *numbers = writer->output->numbers;
	vec_sort(&series->members, compare_times, (void *)samples);
	vec_foreach (i, &series->members)
		pack(numbers, stack_import(&writer->import, samples[*i].stack));
	vec_foreach (i, &series->members)
		pack(numbers, view_sample_weight(writer->view, &samples[*i]));
	vec_foreach (i, &series->members)
		pack(numbers, (int64_t)MIN(sample_count(profile, &samples[*i]), INT64_MAX));
	if (!series->timed)
		return;
	int64_t previous = writer->origin;
	vec_foreach (i, &series->members) {
		struct sample clipped = samples[*i];
		view_clip_sample(writer->view, &clipped);
		pack(numbers, clipped.time - previous);
		previous = clipped.time;
	}
}

static struct call clipped_call(const struct view *view, uint32_t index)
{
	struct call call = view->profile->calls.data[index];
	view_clip_call(view, &call);
	return call;
}

/* Columns: stack, duration, flags, and the time since the entry before. */
static void pack_calls(struct writer *writer, const struct series *series)
{
	const struct call *calls = writer->view->profile->calls.data;
	struct strbuf *numbers = writer->output->numbers;
	vec_foreach (i, &series->members)
		pack(numbers, stack_import(&writer->import, calls[*i].stack));
	vec_foreach (i, &series->members)
		pack(numbers, clipped_call(writer->view, *i).duration);
	vec_foreach (i, &series->members)
		pack(numbers, calls[*i].flags);
	int64_t previous = writer->origin;
	vec_foreach (i, &series->members) {
		int64_t start = clipped_call(writer->view, *i).start;
		pack(numbers, start - previous);
		previous = start;
	}
}

uint32_t series_page_metric(const struct view *main, const struct view *view, uint32_t metric)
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

static void write_thread(struct json_writer *json, const struct profile *profile, uint32_t id)
{
	const struct thread *thread = &profile->threads.data[id];
	json_begin_object(json, "thread");
	json_uint(json, "id", id);
	json_str(json, "name", profile_str(profile, thread->name));
	json_string(json, "pid", thread->pid == NO_PID ? "" : cost_text(thread->pid, 0).digits);
	json_string(json, "tid", thread->tid == NO_PID ? "" : cost_text(thread->tid, 0).digits);
	json_end_object(json);
}

static void write_series(struct writer *writer, struct series *series)
{
	const struct view *view = writer->view;
	uint32_t shown_as = series_page_metric(writer->output->main, view, series->metric);
	if (shown_as == NO_ID)
		return;
	const struct metric *metric = &view->profile->metrics.data[series->metric];
	struct json_writer *json = writer->output->json;
	json_begin_object(json, NULL);
	write_thread(json, view->profile, series->thread);
	json_uint(json, "metric", shown_as);
	json_uint(json, "decimals", metric->decimals);
	json_uint(json, "length", series->members.len);
	json_bool(json, "timed", series->timed);
	json_bool(json, "traced", metric->kind == METRIC_TRACED);
	json_bool(json, "isBaseline", view != writer->output->main);
	json_end_object(json);
	if (metric->kind == METRIC_TRACED)
		pack_calls(writer, series);
	else
		pack_samples(writer, series);
}

void series_write_all(const struct series_output *output, const struct view *view)
{
	const struct profile *profile = view->profile;
	SCOPED(writer_deinit) struct writer writer = {.output = output, .view = view};
	stack_import_init(&writer.import, output->tables, view);
	int64_t last;
	profile_time_span(profile, &writer.origin, &last);
	gather_samples(&writer);
	for (uint32_t i = 0; i < profile->metrics.len; i++)
		if (profile->metrics.data[i].kind == METRIC_TRACED)
			gather_calls(&writer, i);
	vec_foreach (series, &writer.series)
		write_series(&writer, series);
}
