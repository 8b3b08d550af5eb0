#include "formats/ctf/reader.h"

#include "formats/ctf/decode/streams.h"
#include "formats/ctf/tracers/plans.h"

struct known_thread {
	int64_t pid, tid;
	uint32_t id;
};

struct reading {
	struct ctf_reader reader;
	struct plans plans;
	VEC(struct known_thread) threads;
	struct table thread_table;
	struct error *first_failure;
};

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
	plan->tracer->describe_thread(plan->state, call->event, &thread);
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
	uint32_t thread = find_thread(reading, plan, &call),
		 label = find_label(&reading->reader, plan, &call);
	(direction ? call_builder_exit : call_builder_enter)(&reading->reader.calls, thread, event->time,
							     label);
}

static struct error *on_event(void *context, const struct ctf_event *event)
{
	struct reading *reading = context;
	if (event->kind == reading->plans.of_kind.len)
		TRY(plans_add(&reading->plans, event));
	struct plan *plan = &reading->plans.of_kind.data[event->kind];
	plan->count++;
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
	builder_warn_unfinished(reading->reader.builder, err, "showing what could be read");
	on_loss(reading, 0, from, INT64_MAX);
}

static struct error *reading_init(struct reading *reading, const char *path,
				  const struct read_options *options, struct builder *builder)
{
	*reading = (struct reading){.reader = {.path = path, .options = options, .builder = builder}};
	call_builder_init(&reading->reader.calls, builder);
	reading->reader.addresses = addresses_create(&reading->reader);
	TRY(plans_init(&reading->plans, &reading->reader));
	return addresses_read_symbol_files(reading->reader.addresses);
}

static void reading_deinit(struct reading *reading)
{
	plans_deinit(&reading->plans);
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
	TRY(reading_init(&reading, path, options, builder));
	TRY(ctf_read_streams(folders, &(struct ctf_listener){on_event, on_loss, on_failure, &reading}));
	AUTO(error_destroy) struct error *lack = plans_check(&reading.plans);
	if (lack)
		return reading.first_failure ? TAKE(reading.first_failure) : TAKE(lack);
	plans_finish(&reading.plans);
	addresses_finish(reading.reader.addresses);
	call_builder_finish(&reading.reader.calls, path,
			    &(struct frame_namer){ctf_frame_of_label, &reading.reader});
	return NULL;
}
