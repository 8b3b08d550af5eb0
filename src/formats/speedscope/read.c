#include <sys/param.h>

#include "formats/import.h"
#include "formats/speedscope/document.h"
#include "formats/speedscope/speedscope.h"
#include "profile/building/call_builder.h"

struct unit {
	const char *name;
	const char *metric, *metric_unit;
	enum metric_kind kind;
	bool is_time;
	unsigned decimals; /* from this unit to nanoseconds */
};

/* The last row is for "none", and for whatever else exporters write. */
static const struct unit units[] = {
	{"nanoseconds", "duration", UNIT_NANOSECONDS, METRIC_SAMPLED, true, 0},
	{"microseconds", "duration", UNIT_NANOSECONDS, METRIC_SAMPLED, true, 3},
	{"milliseconds", "duration", UNIT_NANOSECONDS, METRIC_SAMPLED, true, 6},
	{"seconds", "duration", UNIT_NANOSECONDS, METRIC_SAMPLED, true, 9},
	{"bytes", "memory", "bytes", METRIC_SAMPLED, false, 0},
	{NULL, "samples", "samples", METRIC_COUNTED, false, 0},
};

struct reader {
	struct builder *builder;
	struct speedscope_document document;
	id_vec stack_of; /* the builder's, for each stack of the document */
	struct call_builder calls;
	bool has_calls;

	/* Of the profile being read. */
	const struct unit *unit;
	uint32_t thread;
};

static void reader_deinit(struct reader *reader)
{
	speedscope_document_deinit(&reader->document);
	vec_deinit(&reader->stack_of);
	call_builder_deinit(&reader->calls);
}

static const struct unit *find_unit(struct str name)
{
	const struct unit *unit = units;
	while (unit->name && !str_equal(name, str_from(unit->name)))
		unit++;
	return unit;
}

static bool parse_id(struct str text, int64_t *id)
{
	*id = NO_PID;
	return str_equal(text, STR("?")) || str_to_i64(text, id);
}

/* The inverse of thread_add_label(). */
static uint32_t thread_labelled(struct builder *builder, uint32_t label)
{
	struct str text = profile_str(builder->profile, label);
	const char *dash = str_find_last_char(text, '-');
	struct str tid = dash ? str_between(dash + 1, str_end(text)) : text, pid = str_split(&tid, '/');
	struct thread thread = {0};
	if (parse_id(pid, &thread.pid) && parse_id(tid, &thread.tid))
		thread.name = dash ? builder_string(builder, str_between(text.ptr, dash)) : 0;
	else
		thread = (struct thread){.pid = NO_PID, .tid = NO_PID, .name = label};
	return builder_thread(builder, thread);
}

/* The table of frames is often last, and so the first thing that a cut file lacks. */
static struct error *find_frame(struct reader *reader, uint32_t number, uint32_t *frame)
{
	if (number < reader->document.frames.len) {
		*frame = reader->document.frames.data[number];
		return NULL;
	}
	if (!reader->document.cut_short)
		return error_new("there is no frame %u", number);
	AUTO(free) char *name = xasprintf("[frame %u]", number);
	*frame = builder_named_frame(reader->builder, str_from(name), FRAME_USER);
	return NULL;
}

static struct error *make_stacks(struct reader *reader)
{
	const struct stacks *stacks = &reader->document.stacks;
	vec_push(&reader->stack_of, EMPTY_STACK);
	for (size_t i = 1; i < stacks->len; i++) {
		uint32_t frame = 0;
		TRY(find_frame(reader, stacks->data[i].frame, &frame));
		vec_push(
			&reader->stack_of,
			builder_stack(reader->builder, reader->stack_of.data[stacks->data[i].parent], frame));
	}
	return NULL;
}

static struct error *out_of_range(struct str amount)
{
	return error_new("%.*s is out of range", STR_ARG(str_head(amount, 40)));
}

static uint32_t unit_metric(struct reader *reader)
{
	const struct unit *unit = reader->unit;
	return builder_metric(reader->builder, str_from(unit->metric), str_from(unit->metric_unit),
			      unit->kind);
}

static void add_sample(struct reader *reader, struct sample sample, unsigned decimals)
{
	sample.thread = reader->thread;
	if (decimals && sample.weight % FRACTION_SCALE == 0) {
		sample.weight /= FRACTION_SCALE;
		decimals = 0;
	}
	if (sample.weight)
		import_sample(reader->builder, sample, decimals);
}

static struct error *read_samples(struct reader *reader, const struct speedscope_profile *profile)
{
	uint32_t metric = unit_metric(reader);
	struct str weights = strbuf_str(&profile->weights);
	vec_foreach (stack, &profile->samples) {
		struct str text = str_split(&weights, ' ');
		if (!text.len)
			return reader->document.cut_short ? NULL : error_new("fewer weights than samples");
		struct sample sample = sample_untimed(metric, reader->stack_of.data[*stack], 0);
		if (!reader->unit->is_time && str_to_fixed(text, FRACTION_DECIMALS, &sample.weight))
			add_sample(reader, sample, FRACTION_DECIMALS);
		else if (str_to_fixed(text, reader->unit->decimals, &sample.weight))
			add_sample(reader, sample, 0);
		else
			return out_of_range(text);
	}
	return weights.len && !reader->document.cut_short ? error_new("more weights than samples") : NULL;
}

static bool parse_position(struct str text, unsigned decimals, int64_t *position)
{
	return str_to_fixed(text, decimals, position) && cost_abs(*position) <= MAX_TIME;
}

static struct error *read_calls(struct reader *reader, const struct speedscope_profile *profile)
{
	struct str times = strbuf_str(&profile->times);
	int64_t time;
	reader->has_calls = true;
	vec_foreach (event, &profile->events) {
		struct str text = str_split(&times, ' ');
		uint32_t frame = 0;
		TRY(find_frame(reader, event->frame, &frame));
		if (!parse_position(text, reader->unit->decimals, &time))
			return out_of_range(text);
		(event->opens ? call_builder_enter : call_builder_exit)(&reader->calls, reader->thread, time,
									frame);
	}
	if (!reader->document.cut_short &&
	    parse_position(strbuf_str(&profile->end), reader->unit->decimals, &time))
		call_builder_extend(&reader->calls, time);
	return NULL;
}

/* Events along an axis that is not time are no calls: each step from one to the next is a sample. */
static struct error *read_steps(struct reader *reader, const struct speedscope_profile *profile)
{
	const struct stacks *stacks = &reader->builder->profile->stacks;
	struct str times = strbuf_str(&profile->times);
	unsigned decimals = str_find_char(times, '.') ? FRACTION_DECIMALS : 0;
	uint32_t metric = unit_metric(reader), stack = EMPTY_STACK;
	int64_t previous = -MAX_TIME, position;
	vec_foreach (event, &profile->events) {
		struct str text = str_split(&times, ' ');
		uint32_t frame = 0;
		TRY(find_frame(reader, event->frame, &frame));
		if (!parse_position(text, decimals, &position))
			return out_of_range(text);
		position = MAX(position, previous);
		if (stack != EMPTY_STACK)
			add_sample(reader, sample_untimed(metric, stack, position - previous), decimals);
		previous = position;
		if (!event->opens && (stack == EMPTY_STACK || stacks->data[stack].frame != frame))
			return error_new("frame %u closes at %.*s, but is not the innermost open one",
					 event->frame, STR_ARG(str_head(text, 40)));
		stack = event->opens ? builder_stack(reader->builder, stack, frame)
				     : stacks->data[stack].parent;
	}
	return NULL;
}

static struct error *read_profile(struct reader *reader, const struct speedscope_profile *profile)
{
	reader->unit = find_unit(profile_str(reader->builder->profile, profile->unit));
	reader->thread = thread_labelled(reader->builder, profile->name);
	if (profile->events.len)
		return reader->unit->is_time ? read_calls(reader, profile) : read_steps(reader, profile);
	/* The idle thread of a trace must not bring a metric of its own. */
	return profile->is_evented ? NULL : read_samples(reader, profile);
}

/* Profiles with one name would run into each other as one thread's calls. */
static void number_namesakes(struct reader *reader)
{
	SCOPED(map_deinit) struct map seen = {0};
	vec_foreach (profile, &reader->document.profiles) {
		if (!profile->events.len)
			continue;
		uint32_t *earlier = map_slot(&seen, profile->name);
		*earlier = *earlier == NO_ID ? 0 : *earlier + 1;
		if (!*earlier)
			continue;
		AUTO(free)
		char *name = xasprintf("%s (%u)", profile_string(reader->builder->profile, profile->name),
				       *earlier + 1);
		profile->name = builder_string(reader->builder, str_from(name));
	}
}

struct error *speedscope_read(const struct source *source, struct builder *builder)
{
	size_t first_sample = builder->profile->samples.len;
	SCOPED(reader_deinit) struct reader reader = {.builder = builder};
	call_builder_init(&reader.calls, builder);
	TRY(speedscope_document_parse(&reader.document, source->input, builder));
	TRY(error_wrap(make_stacks(&reader), "%s", source->path));
	number_namesakes(&reader);
	for (size_t i = 0; i < reader.document.profiles.len; i++)
		TRY(error_wrap(read_profile(&reader, &reader.document.profiles.data[i]), "%s: profile %zu",
			       source->path, i + 1));
	if (reader.document.cut_short)
		import_warn_cut_short(builder, source->path);
	if (reader.has_calls)
		call_builder_finish(&reader.calls, source->path, NULL);
	import_mark_truncated(builder, first_sample);
	return NULL;
}
