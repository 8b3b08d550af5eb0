#include "formats/ctf/reader.h"

#include <inttypes.h>

#include "formats/ctf/streams.h"

#define LATE_LABEL (UINT32_C(1) << 31)
#define MOST_LISTED_KINDS 40

static const struct tracer *const tracers[] = {&lttng_tracer, &esmf_tracer, &otf2_tracer, &perf_tracer};

/* What is done with one kind of event. */
struct plan {
	const struct tracer *tracer; /* NULL for the user's layout */
	void *state;
	void (*read)(void *state, const struct ctf_event *event);
	const struct layout *layout;
	bool enters;
	struct ctf_field direction, name, thread, process;
	char *summary; /* its name and fields */
	uint64_t count;
};

struct known_thread {
	int64_t pid, tid;
	uint32_t id;
};

struct reading {
	struct ctf_reader reader;
	struct layout given;
	void *states[ARRAY_LEN(tracers)];
	VEC(struct plan) plans;
	VEC(struct known_thread) threads;
	struct table thread_table;
	uint64_t useful_events;
	struct error *first_failure;
};

uint32_t ctf_text_label(struct ctf_reader *reader, struct str name)
{
	uint32_t *frame = map_slot(&reader->text_frames, builder_string(reader->builder, name));
	if (*frame == NO_ID)
		*frame = builder_named_frame(reader->builder, name.len ? name : STR("[unnamed]"), FRAME_USER);
	return *frame;
}

uint32_t ctf_late_label(struct ctf_reader *reader)
{
	return LATE_LABEL | (uint32_t)vec_push(&reader->late_frames, 0);
}

void ctf_name_late_label(struct ctf_reader *reader, uint32_t label, uint32_t frame)
{
	reader->late_frames.data[label & ~LATE_LABEL] = frame;
}

static uint32_t frame_of_label(void *context, uint32_t label)
{
	const struct ctf_reader *reader = context;
	return label & LATE_LABEL ? reader->late_frames.data[label & ~LATE_LABEL] : label;
}

static bool plan_layout(struct plan *plan, const struct layout *layout, const struct ctf_event *event)
{
	plan->enters = strcmp(layout->fields.entry_event, event->name) == 0;
	if (!plan->enters && strcmp(layout->fields.exit_event, event->name) != 0)
		return false;
	plan->direction = ctf_find(event, layout->direction);
	plan->name = ctf_find(event, layout->fields.name);
	plan->thread = ctf_find(event, layout->fields.thread);
	plan->process = ctf_find(event, layout->fields.process);
	/* Another tracer may have an event of the same name. */
	if (plan->tracer && plan->enters && (!plan->name.type || (layout->direction && !plan->direction.type)))
		return false;
	plan->layout = layout;
	return true;
}

static bool plan_tracer(struct plan *plan, const struct ctf_event *event, bool with_layouts)
{
	const struct tracer *tracer = plan->tracer;
	for (const struct event_reader *reader = tracer->readers; reader && reader->event; reader++)
		if (strcmp(reader->event, event->name) == 0)
			plan->read = reader->read;
	if (plan->read || !with_layouts)
		return plan->read;
	for (const struct layout *layout = tracer->layouts; layout && layout->fields.entry_event; layout++)
		if (plan_layout(plan, layout, event))
			return true;
	if (tracer->is_sample && tracer->is_sample(plan->state, event))
		plan->read = tracer->read_sample;
	return plan->read;
}

static struct error *check_given_fields(const struct reading *reading, const struct plan *plan)
{
	const struct trace_fields *given = &reading->reader.options->trace;
	const struct {
		const char *option, *name;
		bool missing;
	} fields[] = {
		{"name", reading->given.fields.name, plan->enters && !plan->name.type},
		{"thread", given->thread, given->thread && !plan->thread.type},
		{"process", given->process, given->process && !plan->process.type},
	};
	for (size_t i = 0; i < ARRAY_LEN(fields); i++)
		if (fields[i].missing)
			return error_new("%s: no field '%s' in %s; choose one with --%s-field",
					 reading->reader.path, fields[i].name, plan->summary, fields[i].option);
	return NULL;
}

static struct error *make_plan(struct reading *reading, const struct ctf_event *event)
{
	SCOPED(strbuf_deinit) struct strbuf fields = {0};
	ctf_list_fields(event, &fields);
	vec_push(&reading->plans, (struct plan){.summary = xasprintf("%s {%s}", event->name, strbuf_cstr(&fields))});
	struct plan *plan = &vec_last(&reading->plans);
	bool has_given = reading->given.fields.entry_event;
	if (has_given && plan_layout(plan, &reading->given, event))
		TRY(check_given_fields(reading, plan));
	for (size_t i = 0; i < ARRAY_LEN(tracers) && !plan->layout; i++) {
		plan->tracer = tracers[i];
		plan->state = reading->states[i];
		if (plan_tracer(plan, event, !has_given))
			break;
	}
	if (plan->layout && !plan->thread.type)
		builder_warn(reading->reader.builder,
			     "%s: the events do not say which thread they are from, so the figures hold only if "
			     "there was one; %s",
			     reading->reader.path,
			     has_given ? "--thread-field names the field"
				       : "record with 'lttng add-context -u -t vpid -t vtid -t procname'");
	return NULL;
}

/* A thread or process that is known only by a name is told apart by that name's string. */
static int64_t read_id(struct reading *reading, const struct ctf_event *event, const struct ctf_field *field)
{
	if (field->type == FIELD_TEXT)
		return builder_string(reading->reader.builder, ctf_field_text(event, field));
	return field->type ? (int64_t)ctf_field_number(event, field) : NO_PID;
}

static uint32_t add_thread(struct reading *reading, const struct plan *plan, const struct call_event *call)
{
	struct thread thread = {.pid = call->pid, .tid = call->tid};
	(plan->tracer ?: &lttng_tracer)->describe_thread(plan->state ?: reading->states[0], call->event, &thread);
	if (plan->thread.type == FIELD_TEXT) {
		thread.name = (uint32_t)call->tid;
		thread.tid = NO_PID;
	}
	if (plan->process.type == FIELD_TEXT) {
		thread.process_name = (uint32_t)call->pid;
		thread.pid = NO_PID;
	}
	return builder_thread(reading->reader.builder, thread);
}

static uint32_t find_thread(struct reading *reading, const struct plan *plan, const struct call_event *call)
{
	struct table *table = &reading->thread_table;
	struct probe probe = table_probe(table, hash_pair((uint64_t)call->pid, (uint64_t)call->tid));
	for (uint32_t i; (i = table_next(table, &probe)) != NO_ID;)
		if (reading->threads.data[i].pid == call->pid && reading->threads.data[i].tid == call->tid)
			return reading->threads.data[i].id;
	struct known_thread known = {call->pid, call->tid, add_thread(reading, plan, call)};
	table_insert(table, &probe, vec_push(&reading->threads, known));
	return known.id;
}

static uint32_t find_label(struct ctf_reader *reader, const struct plan *plan, const struct call_event *call)
{
	if (!plan->name.type)
		return INNERMOST_CALL;
	if (plan->layout->label)
		return plan->layout->label(plan->state, call);
	struct str text = ctf_field_text(call->event, &plan->name);
	if (text.len || plan->name.type == FIELD_TEXT)
		return ctf_text_label(reader, text);
	return addresses_label(reader->addresses, call->pid, call->number);
}

static void read_call(struct reading *reading, const struct plan *plan, const struct ctf_event *event)
{
	uint64_t direction = plan->direction.type ? ctf_field_number(event, &plan->direction) : !plan->enters;
	if (direction > 1)
		return;
	struct call_event call = {.event = event,
				  .pid = read_id(reading, event, &plan->process),
				  .tid = read_id(reading, event, &plan->thread),
				  .number = ctf_field_number(event, &plan->name)};
	uint32_t thread = find_thread(reading, plan, &call), label = find_label(&reading->reader, plan, &call);
	(direction ? call_builder_exit : call_builder_enter)(&reading->reader.calls, thread, event->time, label);
}

static struct error *on_event(void *context, const struct ctf_event *event)
{
	struct reading *reading = context;
	if (event->kind == reading->plans.len)
		TRY(make_plan(reading, event));
	struct plan *plan = &reading->plans.data[event->kind];
	plan->count++;
	reading->useful_events += plan->layout || (plan->read && plan->read == plan->tracer->read_sample);
	call_builder_extend(&reading->reader.calls, event->time);
	if (plan->layout)
		read_call(reading, plan, event);
	else if (plan->read)
		plan->read(plan->state, event);
	return NULL;
}

static void on_loss(void *context, uint64_t count, int64_t from, int64_t to)
{
	call_builder_lose(&((struct reading *)context)->reader.calls, count, from, to);
}

static void on_failure(void *context, struct error *err, int64_t from)
{
	struct reading *reading = context;
	if (!reading->first_failure)
		reading->first_failure = error_new("%s", err->message);
	builder_warn_error(reading->reader.builder, err, "showing what could be read");
	on_loss(reading, 0, from, INT64_MAX);
}

static struct error *explain_no_calls(const struct reading *reading)
{
	const char *path = reading->reader.path;
	if (!reading->plans.len)
		return error_new("%s: the trace has no events", path);
	SCOPED(strbuf_deinit) struct strbuf list = {0};
	for (size_t i = 0; i < reading->plans.len && i < MOST_LISTED_KINDS; i++)
		strbuf_printf(&list, "%10" PRIu64 "  %s\n", reading->plans.data[i].count,
			      reading->plans.data[i].summary);
	if (reading->plans.len > MOST_LISTED_KINDS)
		strbuf_printf(&list, "and %zu more kinds\n", reading->plans.len - MOST_LISTED_KINDS);
	return error_new("%s: the trace has %s. Its events and their fields:\n%s"
			 "Say which events start and end a call, and which fields describe it:\n"
			 "  --entry-event NAME --exit-event NAME --name-field NAME [--thread-field NAME] "
			 "[--process-field NAME]",
			 path,
			 reading->given.fields.entry_event ? "neither of the events that the options name"
							   : "no entry, exit or sample events that Cairn knows",
			 strbuf_cstr(&list));
}

static struct error *make_given_layout(const struct trace_fields *given, struct layout *layout)
{
	if (!given->entry_event && !given->exit_event && !given->name && !given->thread && !given->process)
		return NULL;
	if (!given->entry_event || !given->exit_event || strcmp(given->entry_event, given->exit_event) == 0)
		return error_usage("to describe a tracer, --entry-event and --exit-event must name two events");
	layout->fields = (struct trace_fields){given->entry_event, given->exit_event, given->name ?: "name|addr",
					       given->thread ?: "vtid|tid", given->process ?: "vpid|pid"};
	return NULL;
}

static void reading_init(struct reading *reading, const char *path, const struct read_options *options,
			 struct builder *builder)
{
	*reading = (struct reading){.reader = {.path = path, .options = options, .builder = builder}};
	call_builder_init(&reading->reader.calls, builder);
	reading->reader.addresses = addresses_create(&reading->reader);
	for (size_t i = 0; i < ARRAY_LEN(tracers); i++) {
		reading->states[i] = xcalloc(1, tracers[i]->state_size);
		*(struct ctf_reader **)reading->states[i] = &reading->reader;
	}
}

static void reading_deinit(struct reading *reading)
{
	for (size_t i = 0; i < ARRAY_LEN(tracers); i++) {
		tracers[i]->deinit(reading->states[i]);
		free(reading->states[i]);
	}
	vec_foreach (plan, &reading->plans)
		free(plan->summary);
	vec_deinit(&reading->plans);
	vec_deinit(&reading->threads);
	table_deinit(&reading->thread_table);
	error_destroy(reading->first_failure);
	addresses_destroy(reading->reader.addresses);
	call_builder_deinit(&reading->reader.calls);
	map_deinit(&reading->reader.text_frames);
	vec_deinit(&reading->reader.late_frames);
}

struct error *ctf_read(const char *path, const name_vec *folders, const struct read_options *options,
		       struct builder *builder)
{
	SCOPED(reading_deinit) struct reading reading;
	reading_init(&reading, path, options, builder);
	TRY(make_given_layout(&options->trace, &reading.given));
	TRY(addresses_read_symbol_files(reading.reader.addresses));
	TRY(ctf_read_streams(folders, &(struct ctf_listener){on_event, on_loss, on_failure, &reading}));
	if (!reading.useful_events)
		return reading.first_failure ? TAKE(reading.first_failure) : explain_no_calls(&reading);
	for (size_t i = 0; i < ARRAY_LEN(tracers); i++)
		if (tracers[i]->finish)
			tracers[i]->finish(reading.states[i]);
	addresses_finish(reading.reader.addresses);
	call_builder_finish(&reading.reader.calls, path, &(struct frame_namer){frame_of_label, &reading.reader});
	return NULL;
}
