#include "render/html/series.h"

#include <math.h>
#include <sys/param.h>

#include "analysis/diff/run.h"
#include "profile/heap.h"
#include "render/html/merging.h"
#include "render/html/packing.h"

struct series {
	uint32_t thread, metric;
	unsigned flags;
	id_vec members; /* indices of samples, calls or blocks */
};

struct writer {
	struct series_output *output;
	const struct page_run *run;
	size_t run_index;
	const struct view *view;
	struct stack_import stacks;
	struct context_import context;
	int64_t origin; /* time 0 in the page, as for --time */
	VEC(struct series) series;
	struct map index;
	VEC(struct run) samplings;   /* in a diff: for each metric */
	struct page_columns columns; /* of the series at hand */
	uint32_t last_series;	     /* that got a member */
};

static void writer_deinit(struct writer *writer)
{
	stack_import_deinit(&writer->stacks);
	context_import_deinit(&writer->context);
	vec_foreach (series, &writer->series)
		vec_deinit(&series->members);
	vec_deinit(&writer->series);
	map_deinit(&writer->index);
	vec_foreach (sampling, &writer->samplings)
		run_deinit(sampling);
	vec_deinit(&writer->samplings);
	page_columns_deinit(&writer->columns);
}

static uint64_t key_of(const struct series *series)
{
	return id_pair(series->thread, series->metric * 2 * FREED + series->flags);
}

static inline void add_member(struct writer *writer, struct series series, uint32_t member)
{
	if (!writer->series.len || key_of(&writer->series.data[writer->last_series]) != key_of(&series)) {
		if (writer->run->metrics.data[series.metric].shown_as == NO_ID)
			return;
		uint32_t *slot = map_slot(&writer->index, key_of(&series));
		if (*slot == NO_ID)
			*slot = (uint32_t)vec_push(&writer->series, series);
		writer->last_series = *slot;
	}
	vec_push(&writer->series.data[writer->last_series].members, member);
}

static void gather_samples(struct writer *writer)
{
	const struct profile *profile = writer->view->profile;
	for (uint32_t i = 0; i < profile->samples.len; i++) {
		const struct sample *sample = &profile->samples.data[i];
		struct series series = {.thread = sample->thread,
					.metric = sample->metric,
					.flags = sample->time == NO_TIME ? 0 : TIMED};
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
				   (struct series){
					   .thread = call.thread, .metric = metric, .flags = TIMED | TRACED},
				   i);
	}
}

/* They go with the metric of the blocks that were never freed. */
static void gather_blocks(struct writer *writer, uint32_t metric)
{
	const struct profile *profile = writer->view->profile;
	for (uint32_t i = 0; i < profile->freed_blocks.len; i++) {
		struct sample sample = freed_block_sample(&profile->freed_blocks.data[i], metric);
		if (sample.weight && view_sample_stack(writer->view, &sample) != NO_ID)
			add_member(writer,
				   (struct series){
					   .thread = sample.thread, .metric = metric, .flags = TIMED | FREED},
				   i);
	}
}

static void pack_heading(struct writer *writer, const struct series *series, size_t length, unsigned flags)
{
	struct strbuf *numbers = &writer->output->numbers;
	pack(numbers, context_import_thread(&writer->context, series->thread));
	pack(numbers, context_import_process(&writer->context, series->thread, writer->origin));
	pack(numbers, writer->run->metrics.data[series->metric].shown_as);
	pack(numbers, (int64_t)writer->run_index);
	pack(numbers, (int64_t)length);
	pack(numbers, flags);
	writer->output->count++;
}

/* The sample's squares over its weight, with the weight's decimals. */
static int64_t tick_of(const struct writer *writer, const struct sample *sample)
{
	if (!writer->samplings.len || !sample->weight)
		return 0;
	const struct run *run = &writer->samplings.data[sample->metric];
	double scale = pow(10, run->view->decimals);
	return (int64_t)fmin(
		round(run_sample_squares(run, sample) * scale * scale / fabs((double)sample->weight)),
		0x1p62);
}

static struct page_sample import_sample(struct writer *writer, const struct sample *sample)
{
	struct sample clipped = *sample;
	view_clip_sample(writer->view, &clipped);
	return (struct page_sample){
		.time = sample->time == NO_TIME ? 0 : clipped.time - writer->origin,
		.weight = clipped.weight,
		.count = (int64_t)MIN(sample_count(writer->view->profile, sample), INT64_MAX),
		.tick = tick_of(writer, sample),
		.stack = stack_import(&writer->stacks, sample->stack),
		.labels = sample->labels ? context_import_labels(&writer->context, sample->labels) : 0};
}

static int compare_times(const void *left, const void *right, void *context)
{
	const struct sample *samples = context;
	uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
	return samples[a].time == samples[b].time ? COMPARE(a, b) : COMPARE(samples[a].time, samples[b].time);
}

static void order_by_time(id_vec *members, const struct sample *samples)
{
	for (size_t i = 1; i < members->len; i++) {
		if (samples[members->data[i]].time < samples[members->data[i - 1]].time) {
			vec_sort(members, compare_times, (void *)samples);
			return;
		}
	}
}

static void add_samples(struct writer *writer, struct series *series)
{
	const struct profile *profile = writer->view->profile;
	/* A wait, and a change of a level, would lose their meaning with their times. */
	bool can_merge = series->flags == TIMED &&
			 !(profile->metrics.data[series->metric].traits & (METRIC_SPAN | METRIC_LEVEL));
	struct merger merger = {.step = can_merge ? writer->output->time_step : 0, .out = &writer->columns};
	order_by_time(&series->members, profile->samples.data);
	vec_foreach (i, &series->members) {
		struct page_sample sample = import_sample(writer, &profile->samples.data[*i]);
		merger_add(&merger, &sample);
	}
	merger_finish(&merger);
}

static int compare_starts(const void *left, const void *right, void *context)
{
	const struct freed_block *blocks = context;
	uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
	return blocks[a].start == blocks[b].start ? COMPARE(a, b) : COMPARE(blocks[a].start, blocks[b].start);
}

static void add_blocks(struct writer *writer, struct series *series)
{
	const struct freed_block *blocks = writer->view->profile->freed_blocks.data;
	vec_sort(&series->members, compare_starts, (void *)blocks);
	vec_foreach (i, &series->members) {
		struct sample allocation = freed_block_sample(&blocks[*i], series->metric);
		struct page_sample sample = import_sample(writer, &allocation);
		sample.freed = blocks[*i].end - writer->origin;
		page_columns_add(&writer->columns, &sample);
	}
}

/* After the heading come the metric's decimals, and the columns. */
static void pack_samples(struct writer *writer, struct series *series)
{
	page_columns_start(&writer->columns, series->flags);
	(series->flags & FREED ? add_blocks : add_samples)(writer, series);
	pack_heading(writer, series, writer->columns.length, writer->columns.flags);
	pack(&writer->output->numbers, writer->view->profile->metrics.data[series->metric].decimals);
	page_columns_pack(&writer->columns, &writer->output->numbers);
}

static struct call clipped_call(const struct view *view, uint32_t index)
{
	struct call call = view->profile->calls.data[index];
	view_clip_call(view, &call);
	return call;
}

/* For each call, how many places before it is the one that it ran within; or 0. */
static void pack_callers(struct writer *writer, const id_vec *members)
{
	const struct call *calls = writer->view->profile->calls.data;
	AUTO_VEC id_vec open = {0};
	for (uint32_t i = 0; i < members->len; i++) {
		uint32_t enclosing = writer->view->enclosing[calls[members->data[i]].stack];
		while (open.len && calls[members->data[vec_last(&open)]].stack != enclosing)
			open.len--;
		pack(&writer->output->numbers, open.len ? i - vec_last(&open) : 0);
		vec_push(&open, i);
	}
}

/* Columns: stack, duration, flags, the time since the entry before, and the caller. */
static void pack_calls(struct writer *writer, const struct series *series)
{
	const struct call *calls = writer->view->profile->calls.data;
	struct strbuf *numbers = &writer->output->numbers;
	pack_heading(writer, series, series->members.len, series->flags);
	vec_foreach (i, &series->members)
		pack(numbers, stack_import(&writer->stacks, calls[*i].stack));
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
	pack_callers(writer, &series->members);
}

static void writer_init(struct writer *writer, struct series_output *output, const struct page_run *run,
			size_t index)
{
	const struct view *view = run->view;
	*writer = (struct writer){.output = output, .run = run, .run_index = index, .view = view};
	stack_import_init(&writer->stacks, output->tables, view);
	context_import_init(&writer->context, &output->tables->context, view);
	int64_t last;
	profile_time_span(view->profile, &writer->origin, &last);
	vec_foreach (metric, &view->profile->metrics)
		if (metric->traits & METRIC_SPAN && !writer->stacks.own_places)
			writer->stacks.own_places = own_places(view);
	for (size_t i = 0; output->tables->context.is_diff && i < run->metrics.len; i++) {
		vec_push(&writer->samplings, (struct run){0});
		if (run->metrics.data[i].view)
			run_init(&vec_last(&writer->samplings), run->metrics.data[i].view, run->name);
	}
}

void series_write(struct series_output *output, const struct page_run *run, size_t index)
{
	const struct profile *profile = run->view->profile;
	SCOPED(writer_deinit) struct writer writer;
	writer_init(&writer, output, run, index);
	gather_samples(&writer);
	for (uint32_t i = 0; i < profile->metrics.len; i++) {
		if (profile->metrics.data[i].kind == METRIC_TRACED)
			gather_calls(&writer, i);
		else if (str_equal(profile_str(profile, profile->metrics.data[i].name),
				   STR(METRIC_LIVE_BYTES)))
			gather_blocks(&writer, i);
	}
	vec_foreach (series, &writer.series) {
		if (series->flags & TRACED)
			pack_calls(&writer, series);
		else
			pack_samples(&writer, series);
	}
}
