#include "formats/ctf/tracers/plans.h"

#include <inttypes.h>

#define MOST_LISTED_KINDS 40

/* The first also describes the threads of the user's layout, which is most often one of LTTng's. */
static const struct tracer *const tracers[TRACER_COUNT] = {&lttng_tracer, &esmf_tracer, &otf2_tracer,
							   &perf_tracer};

struct error *plans_init(struct plans *plans, struct ctf_reader *reader)
{
	*plans = (struct plans){.reader = reader};
	for (size_t i = 0; i < TRACER_COUNT; i++) {
		plans->states[i] = xcalloc(1, tracers[i]->state_size);
		*(struct ctf_reader **)plans->states[i] = reader;
	}
	const struct trace_fields *given = &reader->options->trace;
	if (!given->entry_event && !given->exit_event && !given->name && !given->thread && !given->process)
		return NULL;
	if (!given->entry_event || !given->exit_event || strcmp(given->entry_event, given->exit_event) == 0)
		return error_usage(
			"to describe a tracer, --entry-event and --exit-event must name two events");
	plans->given.fields =
		(struct trace_fields){given->entry_event, given->exit_event, given->name ?: "name|addr",
				      given->thread ?: "vtid|tid", given->process ?: "vpid|pid"};
	return NULL;
}

void plans_deinit(struct plans *plans)
{
	for (size_t i = 0; i < TRACER_COUNT; i++) {
		tracers[i]->deinit(plans->states[i]);
		free(plans->states[i]);
	}
	vec_foreach (plan, &plans->of_kind)
		free(plan->summary);
	vec_deinit(&plans->of_kind);
}

static bool try_layout(struct plan *plan, const struct layout *layout, const struct ctf_event *event)
{
	plan->enters = strcmp(layout->fields.entry_event, event->name) == 0;
	if (!plan->enters && strcmp(layout->fields.exit_event, event->name) != 0)
		return false;
	plan->direction = ctf_find(event, layout->direction);
	plan->name = ctf_find(event, layout->fields.name);
	plan->thread = ctf_find(event, layout->fields.thread);
	plan->process = ctf_find(event, layout->fields.process);
	plan->layout = layout;
	return true;
}

/* Another tracer may have an event of the same name, unless that names its provider, but hardly with the same
 * fields. */
static bool has_own_fields(const struct plan *plan)
{
	return (plan->name.type || !plan->enters) && (plan->direction.type || !plan->layout->direction) &&
	       (plan->thread.type || strchr(plan->layout->fields.entry_event, ':'));
}

static bool try_tracer(struct plan *plan, const struct ctf_event *event, bool readers_only)
{
	const struct tracer *tracer = plan->tracer;
	for (const struct event_reader *reader = tracer->readers; reader->event; reader++)
		if (strcmp(reader->event, event->name) == 0)
			plan->read = reader->read;
	if (plan->read || readers_only)
		return plan->read;
	for (const struct layout *layout = tracer->layouts; layout && layout->fields.entry_event; layout++)
		if (try_layout(plan, layout, event) && has_own_fields(plan))
			return true;
	plan->layout = NULL;
	plan->is_sample = tracer->is_sample && tracer->is_sample(plan->state, event);
	plan->read = plan->is_sample ? tracer->read_sample : NULL;
	return plan->is_sample;
}

static struct error *check_given_fields(const struct plans *plans, const struct plan *plan)
{
	const struct trace_fields *given = &plans->reader->options->trace;
	const struct {
		const char *option, *name;
		bool missing;
	} fields[] = {
		{"name", plans->given.fields.name, plan->enters && !plan->name.type},
		{"thread", given->thread, given->thread && !plan->thread.type},
		{"process", given->process, given->process && !plan->process.type},
	};
	for (size_t i = 0; i < ARRAY_LEN(fields); i++)
		if (fields[i].missing)
			return error_new("%s: no field '%s' in %s; choose one with --%s-field",
					 plans->reader->path, fields[i].name, plan->summary,
					 fields[i].option);
	return NULL;
}

struct error *plans_add(struct plans *plans, const struct ctf_event *event)
{
	SCOPED(strbuf_deinit) struct strbuf fields = {0};
	ctf_list_fields(event, &fields);
	vec_push(&plans->of_kind,
		 (struct plan){.summary = xasprintf("%s {%s}", event->name, strbuf_cstr(&fields))});
	struct plan *plan = &vec_last(&plans->of_kind);
	bool has_given = plans->given.fields.entry_event;
	if (has_given && try_layout(plan, &plans->given, event))
		TRY(check_given_fields(plans, plan));
	for (size_t i = 0; i < TRACER_COUNT; i++) {
		plan->tracer = tracers[i];
		plan->state = plans->states[i];
		if (plan->layout || try_tracer(plan, event, has_given))
			break;
	}
	if (plan->layout && !plan->thread.type)
		builder_warn(
			plans->reader->builder,
			"%s: the events do not say which thread they are from, so the figures hold only if "
			"there was one; %s",
			plans->reader->path,
			has_given ? "--thread-field names the field"
				  : "record with 'lttng add-context -u -t vpid -t vtid -t procname'");
	return NULL;
}

static struct error *explain(const struct plans *plans, const char *lack)
{
	SCOPED(strbuf_deinit) struct strbuf list = {0};
	for (size_t i = 0; i < plans->of_kind.len && i < MOST_LISTED_KINDS; i++)
		strbuf_printf(&list, "%10" PRIu64 "  %s\n", plans->of_kind.data[i].count,
			      plans->of_kind.data[i].summary);
	if (plans->of_kind.len > MOST_LISTED_KINDS)
		strbuf_printf(&list, "and %zu more kinds\n", plans->of_kind.len - MOST_LISTED_KINDS);
	return error_new("%s: the trace has no %s. Its events and their fields:\n%s"
			 "Say which events start and end a call, and which fields describe it:\n"
			 "  --entry-event NAME --exit-event NAME --name-field NAME [--thread-field NAME] "
			 "[--process-field NAME]",
			 plans->reader->path, lack, strbuf_cstr(&list));
}

struct error *plans_check(const struct plans *plans)
{
	if (!plans->of_kind.len)
		return error_new("%s: the trace has no events", plans->reader->path);
	bool entries = false, exits = false, samples = false;
	vec_foreach (plan, &plans->of_kind) {
		entries |= plan->layout && plan->enters;
		exits |= plan->layout && !plan->enters;
		samples |= plan->is_sample;
	}
	const struct trace_fields *given = &plans->given.fields;
	if (!given->entry_event)
		return entries || samples ? NULL : explain(plans, "entries or samples that Cairn knows");
	AUTO(free) char *lack = xasprintf("event '%s'", entries ? given->exit_event : given->entry_event);
	return entries && exits ? NULL : explain(plans, lack);
}

void plans_finish(struct plans *plans)
{
	for (size_t i = 0; i < TRACER_COUNT; i++)
		if (tracers[i]->finish)
			tracers[i]->finish(plans->states[i]);
}
