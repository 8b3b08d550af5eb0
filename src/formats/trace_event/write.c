/*
 * Everything is written as B and E events, which keep the nesting of calls that share an instant, and which
 * Perfetto draws. It does not draw a "samples" section, so samples become slices too.
 */
#include <sys/param.h>

#include "analysis/view/timeline.h"
#include "base/json_writer.h"
#include "base/map.h"
#include "formats/export.h"
#include "formats/trace_event/trace_event.h"

/* A slice that has begun. */
struct slice {
	cost_t end;
	uint32_t frame;
	uint32_t stack; /* of a call: the profile's */
	bool is_written, is_open;
};

struct lane {
	VEC(struct slice) slices;
	int64_t pid, tid;
	bool is_named;
};

struct writer {
	const struct view *view;
	struct json_writer json;
	struct lane *lanes; /* for each thread */
};

static void writer_init(struct writer *writer, const struct view *view, FILE *out)
{
	*writer = (struct writer){.view = view,
				  .lanes = xcalloc(view->profile->threads.len, sizeof(struct lane))};
	json_writer_init(&writer->json, out, false);
	/* Slices must nest within an id, so a thread that has none, or shares one, gets a spare one. */
	int64_t spare = INT32_MAX;
	SCOPED(map_deinit) struct map taken = {0};
	for (uint32_t i = 0; i < view->profile->threads.len; i++) {
		const struct thread *thread = &view->profile->threads.data[i];
		size_t count = taken.entries.len;
		bool is_own =
			thread->tid != NO_PID &&
			map_number(&taken, hash_pair((uint64_t)thread->pid, (uint64_t)thread->tid)) == count;
		writer->lanes[i].pid = thread->pid == NO_PID ? 1 : thread->pid;
		writer->lanes[i].tid = is_own ? thread->tid : spare--;
	}
}

static void writer_deinit(struct writer *writer)
{
	for (size_t i = 0; i < writer->view->profile->threads.len; i++)
		vec_deinit(&writer->lanes[i].slices);
	free(writer->lanes);
	json_writer_deinit(&writer->json);
}

static void begin_event(struct writer *writer, const char *phase, const struct lane *lane, struct str name)
{
	json_begin_object(&writer->json, NULL);
	json_string(&writer->json, "ph", phase);
	json_str(&writer->json, "name", name);
	json_int(&writer->json, "pid", lane->pid);
	json_int(&writer->json, "tid", lane->tid);
}

static void write_name(struct writer *writer, const struct lane *lane, struct str kind, uint32_t name)
{
	if (!name)
		return;
	begin_event(writer, "M", lane, kind);
	json_begin_object(&writer->json, "args");
	json_str(&writer->json, "name", profile_str(writer->view->profile, name));
	json_end_object(&writer->json);
	json_end_object(&writer->json);
}

static void write_event(struct writer *writer, const char *phase, uint32_t thread, struct str name,
			cost_t time)
{
	struct lane *lane = &writer->lanes[thread];
	if (!lane->is_named) {
		const struct thread *names = &writer->view->profile->threads.data[thread];
		write_name(writer, lane, STR("process_name"), names->process_name);
		write_name(writer, lane, STR("thread_name"), names->name);
		lane->is_named = true;
	}
	begin_event(writer, phase, lane, name);
	json_number(&writer->json, "ts", cost_text(time, MICROSECOND_DECIMALS).digits);
	json_end_object(&writer->json);
}

static struct str frame_name(const struct view *view, uint32_t frame)
{
	return view->symbols.data[view_frame_symbol(view, frame)].name;
}

static void end_slice(struct writer *writer, uint32_t thread, cost_t time)
{
	struct slice slice = vec_pop(&writer->lanes[thread].slices);
	if (slice.is_written)
		write_event(writer, "E", thread, frame_name(writer->view, slice.frame), time);
}

static void write_call(struct writer *writer, const struct call *whole)
{
	const struct view *view = writer->view;
	struct lane *lane = &writer->lanes[whole->thread];
	const struct stack *stack = &view->profile->stacks.data[whole->stack];
	while (lane->slices.len && vec_last(&lane->slices).stack != view->enclosing[whole->stack])
		end_slice(writer, whole->thread, vec_last(&lane->slices).end);
	struct call call = *whole;
	struct slice slice = {.frame = stack->frame, .stack = call.stack};
	slice.is_written = view_clip_call(view, &call) && view->stack_of[call.stack] != NO_ID &&
			   view->keeps_call[call.stack];
	slice.end = call.start + call.duration;
	slice.is_open = (call.flags & CALL_OPEN) && slice.end == whole->start + whole->duration;
	vec_push(&lane->slices, slice);
	if (slice.is_written)
		write_event(writer, "B", call.thread, frame_name(view, slice.frame), call.start);
}

/* A call that never ended gets no E event; an instant event marks how far it is known to have run. */
static void write_calls(struct writer *writer)
{
	const struct profile *profile = writer->view->profile;
	vec_foreach (call, &profile->calls)
		write_call(writer, call);
	for (uint32_t thread = 0; thread < profile->threads.len; thread++) {
		struct lane *lane = &writer->lanes[thread];
		while (lane->slices.len &&
		       !(vec_last(&lane->slices).is_open && vec_last(&lane->slices).is_written))
			end_slice(writer, thread, vec_last(&lane->slices).end);
		if (lane->slices.len)
			write_event(writer, "i", thread, STR("end of trace"), vec_last(&lane->slices).end);
	}
}

/* Ends the slices that `frames` does not go on with, and begins the rest of them. */
static void change_stack(struct writer *writer, uint32_t thread, const id_vec *frames, cost_t time)
{
	const struct view *view = writer->view;
	struct lane *lane = &writer->lanes[thread];
	size_t shared = 0;
	while (shared < MIN(frames->len, lane->slices.len) &&
	       view_frame_symbol(view, frames->data[shared]) ==
		       view_frame_symbol(view, lane->slices.data[shared].frame))
		shared++;
	while (lane->slices.len > shared)
		end_slice(writer, thread, time);
	for (size_t i = shared; i < frames->len; i++) {
		vec_push(&lane->slices, (struct slice){.frame = frames->data[i], .is_written = true});
		write_event(writer, "B", thread, frame_name(view, frames->data[i]), time);
	}
}

static int compare_times(const void *a, const void *b, void *context)
{
	(void)context;
	return COMPARE(*(const int64_t *)a, *(const int64_t *)b);
}

/* The median time between the samples, or 0 if they do not show it. */
static int64_t usual_interval(const struct track *track)
{
	const struct moment *moments = track->moments.data;
	AUTO_VEC VEC(int64_t) intervals = {0};
	for (size_t i = 1; i < track->moments.len; i++)
		if (moments[i - 1].time != NO_TIME)
			vec_push(&intervals, moments[i].time - moments[i - 1].time);
	vec_sort(&intervals, compare_times, NULL);
	return intervals.len ? intervals.data[intervals.len / 2] : 0;
}

/* In nanoseconds. A weight that is no time gives way to the sampling interval, or else is microseconds. */
static cost_t sample_length(const struct view *view, cost_t weight, int64_t interval)
{
	bool is_time = strcmp(view->unit, UNIT_NANOSECONDS) == 0;
	if (!is_time && interval)
		return interval;
	return weight * (is_time ? 1 : 1000) / (view->decimals ? FRACTION_SCALE : 1);
}

/* Samples follow each other without a gap, until they fall a whole sample behind their own times. */
static void write_track(struct writer *writer, const struct track *track)
{
	int64_t interval = usual_interval(track);
	AUTO_VEC id_vec frames = {0};
	cost_t now = 0;
	vec_foreach (sample, &track->moments) {
		cost_t length = sample_length(writer->view, sample->weight, interval);
		if (length <= 0)
			continue;
		if (sample->time != NO_TIME && sample->time - length >= now + length) {
			change_stack(writer, track->thread, &(id_vec){0}, now);
			now = sample->time - length;
		}
		stacks_frames(writer->view->stacks, sample->stack, &frames);
		change_stack(writer, track->thread, &frames, now);
		now += length;
	}
	change_stack(writer, track->thread, &(id_vec){0}, now);
}

struct error *trace_event_write(const struct view *view, const struct write_options *options, FILE *out)
{
	(void)options;
	SCOPED(timeline_deinit) struct timeline samples = {0};
	if (!view->is_trace)
		timeline_init(&samples, view);
	if (timeline_has_negative_weights(&samples))
		return export_negative_error("trace-event");

	SCOPED(writer_deinit) struct writer writer;
	writer_init(&writer, view, out);
	json_begin_object(&writer.json, NULL);
	json_string(&writer.json, "displayTimeUnit", "ns");
	json_begin_array(&writer.json, "traceEvents");
	if (view->is_trace)
		write_calls(&writer);
	vec_foreach (track, &samples.tracks)
		write_track(&writer, track);
	json_end_array(&writer.json);
	json_end_object(&writer.json);
	return NULL;
}
