#include <inttypes.h>

#include "formats/trace_event/samples.h"
#include "formats/trace_event/threads.h"
#include "formats/trace_event/trace_event.h"
#include "formats/v8/trace_profiles.h"

/* The members of an event may come in any order, so they are gathered first. */
struct event {
	char phase;
	int64_t time, duration, cpu_duration, weight, cpu;
	uint32_t pid, tid, stack_frame;	 /* or NO_ID */
	bool is_summary, is_source_file; /* both are clang's */
};

struct reader {
	struct builder *builder;
	struct json_reader json;
	struct event_threads threads;
	struct event_samples samples;
	struct trace_profiles *profiles;
	struct call_builder calls;
	struct strbuf name, id, given_name; /* of the event being read; the last is in its arguments */
	struct strset names;
	id_vec frames; /* one for each of `names` */
	uint64_t events, summaries;
	bool is_within_event;
};

static void reader_deinit(struct reader *reader)
{
	json_reader_deinit(&reader->json);
	event_threads_deinit(&reader->threads);
	event_samples_deinit(&reader->samples);
	trace_profiles_destroy(reader->profiles);
	call_builder_deinit(&reader->calls);
	strbuf_deinit(&reader->name);
	strbuf_deinit(&reader->id);
	strbuf_deinit(&reader->given_name);
	strset_deinit(&reader->names);
	vec_deinit(&reader->frames);
}

/* Any other type of value is left to be skipped. */
static void read_text(struct json_reader *json, struct strbuf *text)
{
	enum json_type type = json_peek(json);
	text->len = 0;
	if (type == JSON_STRING || type == JSON_NUMBER)
		strbuf_add(text, json_read_str(json));
}

static int64_t read_time(struct json_reader *json)
{
	if (json_peek(json) == JSON_NULL)
		return NO_TIME;
	int64_t time = json_read_fixed(json, MICROSECOND_DECIMALS);
	if (time >= -MAX_TIME && time <= MAX_TIME)
		return time;
	json_fail(json, "this time is more than 146 years from zero");
	return 0;
}

/* A pid or tid. Scripts that keep all numbers as floats write 7 as 7.0. */
static uint32_t read_id(struct reader *reader)
{
	bool is_number = json_peek(&reader->json) == JSON_NUMBER;
	struct str id = json_read_str(&reader->json);
	if (is_number)
		str_strip_suffix(&id, STR(".0"));
	return strset_add(&reader->threads.ids, id);
}

static void read_arguments(struct reader *reader, struct event *event)
{
	struct json_reader *json = &reader->json;
	json_foreach_member (json, member) {
		if (json_key_is(&member, "name"))
			read_text(json, &reader->given_name);
		else if (json_key_is(&member, "data"))
			trace_profiles_read_data(reader->profiles, json);
		else if (json_key_is(&member, "avg ms"))
			event->is_summary = true;
	}
}

static void read_member(struct reader *reader, const struct json_scope *member, struct event *event)
{
	struct json_reader *json = &reader->json;
	if (json_key_is(member, "ph")) {
		struct str phase = json_read_str(json);
		event->phase = (phase.len == 1 ? phase.ptr : "?")[0];
	} else if (json_key_is(member, "ts")) {
		event->time = read_time(json);
	} else if (json_key_is(member, "name")) {
		read_text(json, &reader->name);
	} else if (json_key_is(member, "pid")) {
		event->pid = read_id(reader);
	} else if (json_key_is(member, "tid")) {
		event->tid = read_id(reader);
	} else if (json_key_is(member, "dur")) {
		event->duration = read_time(json);
	} else if (json_key_is(member, "tdur")) {
		event->cpu_duration = read_time(json);
	} else if (json_key_is(member, "cat") && json_peek(json) == JSON_STRING) {
		event->is_source_file = str_equal(json_read_str(json), STR("Source"));
	} else if (json_key_is(member, "id")) {
		read_text(json, &reader->id);
	} else if (json_key_is(member, "sf")) {
		event->stack_frame = event_samples_frame(&reader->samples, json_read_str(json));
	} else if (json_key_is(member, "weight")) {
		event->weight = json_read_int(json);
	} else if (json_key_is(member, "cpu")) {
		event->cpu = json_read_int(json);
	} else if (json_key_is(member, "args") && json_peek(json) == JSON_OBJECT) {
		read_arguments(reader, event);
	}
}

static uint32_t named_frame(struct reader *reader)
{
	struct str name = reader->name.len ? strbuf_str(&reader->name) : STR("[unnamed]");
	uint32_t index = strset_add(&reader->names, name);
	if (index == reader->frames.len)
		vec_push(&reader->frames, builder_named_frame(reader->builder, name, FRAME_USER));
	return reader->frames.data[index];
}

static void add_to_track(struct reader *reader, const struct event *event, struct event_track *track)
{
	if (event->time == NO_TIME) {
		json_fail(&reader->json, "this %c event has no \"ts\"", event->phase);
	} else if (event->phase == 'X') {
		int64_t duration = event->duration == NO_TIME ? event->cpu_duration : event->duration;
		track_add_span(track, event->time, duration < 0 ? NEVER_ENDS : event->time + duration,
			       named_frame(reader));
		reader->summaries += event->is_summary;
	} else if (event->phase == 'b' || event->phase == 'e') {
		track_add_async(track, event->time, named_frame(reader), event->phase == 'e');
	} else {
		bool is_end = event->phase == 'E';
		track_add_mark(track, event->time,
			       is_end && !reader->name.len ? INNERMOST_CALL : named_frame(reader), is_end);
	}
}

/* uftrace writes a wait as a call of "linux:schedule", but of a preemption only the E. */
static bool is_lone_switch(struct str name, char phase, struct event_thread *thread)
{
	if (phase == 'X' || !str_starts_with(name, STR("linux:schedule")))
		return false;
	bool is_lone = phase == 'E' && !thread->is_off_cpu;
	thread->is_off_cpu = phase == 'B';
	return is_lone;
}

static void add_sample(struct reader *reader, const struct event *event, uint32_t thread)
{
	struct builder *builder = reader->builder;
	uint32_t metric =
		reader->name.len
			? builder_metric(builder, strbuf_str(&reader->name), STR("events"), METRIC_SAMPLED)
			: builder_metric(builder, STR("samples"), STR("count"), METRIC_COUNTED);
	struct sample sample = sample_untimed(metric, event->stack_frame, event->weight);
	sample.time = event->time;
	sample.thread = thread;
	sample.cpu = event->cpu >= 0 && event->cpu < NO_CPU ? (uint32_t)event->cpu : NO_CPU;
	vec_push(&reader->samples.samples, sample);
}

static void add_event(struct reader *reader, const struct event *event)
{
	uint32_t number = event_threads_number(&reader->threads, event->pid, event->tid);
	struct event_thread *thread = &reader->threads.all.data[number];
	struct str name = strbuf_str(&reader->name);
	trace_profiles_end_event(reader->profiles, name, strbuf_str(&reader->id), thread->pid, number);
	reader->events++;
	if (event->phase == 'M') {
		bool names_process = str_equal(name, STR("process_name"));
		if (names_process || str_equal(name, STR("thread_name")))
			event_threads_name(&reader->threads, number, names_process,
					   strbuf_str(&reader->given_name), reader->builder);
		return;
	}
	thread->has_events = true;
	call_builder_extend(&reader->calls, event->time);
	bool is_call = event->phase == 'B' || event->phase == 'E' || event->phase == 'X' ||
		       (event->is_source_file && (event->phase == 'b' || event->phase == 'e'));
	if (is_call && !is_lone_switch(name, event->phase, thread))
		add_to_track(reader, event, &thread->track);
	else if (event->phase == 'P' && event->stack_frame != NO_ID)
		add_sample(reader, event, number);
}

/* The entries of "samples" are P events without a "ph". */
static void read_events(struct reader *reader, char phase)
{
	struct json_reader *json = &reader->json;
	json_foreach_element (json) {
		struct event event = {.phase = phase,
				      .time = NO_TIME,
				      .duration = NO_TIME,
				      .cpu_duration = NO_TIME,
				      .weight = 1,
				      .cpu = NO_CPU,
				      .pid = NO_ID,
				      .tid = NO_ID,
				      .stack_frame = NO_ID};
		reader->name.len = reader->id.len = reader->given_name.len = 0;
		reader->is_within_event = json_peek(json) == JSON_OBJECT;
		json_foreach_member (json, member)
			read_member(reader, &member, &event);
		if (!json_ok(json))
			return;
		reader->is_within_event = false;
		if (event.phase)
			add_event(reader, &event);
	}
}

static struct error *read_document(struct reader *reader, const char *path)
{
	struct json_reader *json = &reader->json;
	bool is_bare = json_peek(json) == JSON_ARRAY;
	if (is_bare) {
		read_events(reader, 0);
	} else {
		json_foreach_member (json, member) {
			if (json_key_is(&member, "traceEvents"))
				read_events(reader, 0);
			else if (json_key_is(&member, "samples"))
				read_events(reader, 'P');
			else if (json_key_is(&member, "stackFrames"))
				event_samples_read_frames(&reader->samples, json, reader->builder);
		}
	}
	TRY(json_reader_finish(json));
	/* The format lets a bare array go without its closing bracket. */
	if (json->cut_short && (!is_bare || reader->is_within_event))
		builder_warn_unfinished(
			reader->builder,
			error_new("%s: the file is cut short after %" PRIu64 " events", path, reader->events),
			"showing those");
	return NULL;
}

static struct error *fill_profile(struct reader *reader, const char *path)
{
	AUTO(free) uint32_t *ids = xcalloc(reader->threads.all.len, sizeof *ids);
	for (uint32_t i = 0; i < reader->threads.all.len; i++) {
		struct event_thread *thread = &reader->threads.all.data[i];
		if (thread->has_events)
			ids[i] = event_threads_resolve(&reader->threads, i, reader->builder);
		track_replay(&thread->track, ids[i], &reader->calls);
		track_deinit(&thread->track);
	}
	call_builder_finish(&reader->calls, path, NULL);
	TRY(event_samples_finish(&reader->samples, ids, reader->builder));
	return trace_profiles_finish(reader->profiles, ids);
}

struct error *trace_event_read(const struct source *source, struct builder *builder)
{
	const struct profile *profile = builder->profile;
	size_t entries_before = profile->calls.len + profile->samples.len;
	SCOPED(reader_deinit)
	struct reader reader = {.builder = builder, .profiles = trace_profiles_create(builder)};
	json_reader_init(&reader.json, source->input);
	call_builder_init(&reader.calls, builder);
	TRY(read_document(&reader, source->path));
	TRY(error_wrap(fill_profile(&reader, source->path), "%s", source->path));
	if (profile->calls.len + profile->samples.len == entries_before)
		return error_new("%s: %s no calls (B, E or X events) and no samples among its %" PRIu64
				 " events",
				 source->path,
				 reader.json.cut_short ? "the trace is cut short, with" : "the trace has",
				 reader.events);
	if (reader.summaries)
		builder_warn(builder,
			     "%s: clang's %" PRIu64
			     " \"Total\" events sum up the others, and so count their time "
			     "again; --ignore '^Total ' leaves them out",
			     source->path, reader.summaries);
	return NULL;
}
