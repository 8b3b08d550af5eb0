#include "capture/events/events.h"

#include <errno.h>
#include <linux/capability.h>

#include "capture/events/counter_trial.h"
#include "capture/events/event_encoding.h"
#include "capture/events/probe_events.h"
#include "capture/host/cpus.h"
#include "capture/host/permissions.h"
#include "capture/host/system.h"

#define PMU_FOLDER "/sys/bus/event_source/devices"

static const char *const hybrid_pmus[] = {"cpu_core", "cpu_atom", "cpu_lowpower"};

/* One name of -e, taken apart. */
struct request {
	const char *given, *filter;
	struct str name, modifiers;
	struct sampling_rate rate;
	struct perf_event_attr attr;
};

void events_deinit(event_vec *events)
{
	vec_foreach (event, events)
		event_deinit(event);
	vec_deinit(events);
}

bool events_cover(const event_vec *events, const char *name, uint32_t cpu)
{
	vec_foreach (event, events)
		if (strcmp(event->name, name) == 0 && cpus_allow(&event->cpus, cpu))
			return true;
	return false;
}

static bool has_event(const event_vec *events, const char *name)
{
	vec_foreach (event, events)
		if (strcmp(event->name, name) == 0)
			return true;
	return false;
}

/* Takes a copy of the model, for the CPUs in `cpu_list` or, if that is empty, for all. */
static struct error *add(event_vec *events, const struct event *model, struct str cpu_list)
{
	SCOPED(event_deinit) struct event event = *model;
	event.name = xstrdup(model->name);
	cpus_parse(cpu_list, &event.cpus);
	TRY(event_negotiate(&event));
	vec_push(events, event);
	event = (struct event){0};
	return NULL;
}

/* A generic event goes to each kind of core that has it, and a model-specific one to its own. */
static struct error *add_on_each_pmu(event_vec *events, const struct event *model)
{
	bool generic = model->attr.type == PERF_TYPE_HARDWARE || model->attr.type == PERF_TYPE_HW_CACHE;
	size_t before = events->len;
	SCOPED(strbuf_deinit) struct strbuf cpus = {0};
	for (size_t i = 0; i < ARRAY_LEN(hybrid_pmus); i++) {
		AUTO(free) char *path = xasprintf(PMU_FOLDER "/%s/type", hybrid_pmus[i]);
		int64_t type = read_number(path, -1);
		if (type < 0 || (!generic && type != model->attr.type) ||
		    !read_text(&cpus, PMU_FOLDER "/%s/cpus", hybrid_pmus[i]) ||
		    !str_trim(strbuf_str(&cpus)).len)
			continue;
		struct event event = *model;
		if (generic)
			event.attr.config |= (uint64_t)type << PERF_PMU_TYPE_SHIFT;
		error_destroy(add(events, &event, strbuf_str(&cpus)));
	}
	return events->len > before ? NULL : add(events, model, STR(""));
}

/* Removes ":u", ":k" or ":uk", and perf's "p": a precise sample has the event's pc but the stack of the later
 * interrupt, and the two cannot be unwound together. */
static void take_modifiers(struct str *name, struct perf_event_attr *attr)
{
	attr->exclude_kernel = false;
	const char *colon = str_find_last_char(*name, ':');
	if (!colon || !colon[1] || colon[1 + strspn(colon + 1, "ukpP")])
		return;
	bool user = strchr(colon, 'u'), kernel = strchr(colon, 'k');
	attr->exclude_kernel = user && !kernel;
	attr->exclude_user = kernel && !user;
	*name = str_between(name->ptr, colon);
}

static struct error *add_counter(event_vec *events, const struct request *request)
{
	if (request->filter)
		return error_usage("--filter goes after a tracepoint, which %s is not", request->given);
	struct event event = {.name = (char *)request->given, .attr = request->attr};
	TRY(event_set_rate(&event, request->rate));
	event.attr.exclude_idle = event_is_clock(&event);
	return event_is_hardware(&event) ? add_on_each_pmu(events, &event) : add(events, &event, STR(""));
}

/* Fields are worth a recording, but not its failure: they need privileges of their own, and a library. */
static void ask_for_fields(struct event *event, int tracefs, struct str name)
{
	SCOPED(strbuf_deinit) struct strbuf format = {0};
	if ((has_capability(CAP_PERFMON) || perf_event_paranoid() < 0) &&
	    tracefs_read(tracefs, name, "format", &format))
		error_destroy(
			tracepoint_fields_create(strbuf_str(&format), false, &event->tracepoint.fields));
	if (event->tracepoint.fields)
		event->attr.sample_type |= PERF_SAMPLE_RAW;
}

/* Takes `event` over, which has its name. */
static struct error *add_tracepoint(event_vec *events, struct event *event, const struct request *request,
				    int tracefs, struct str name)
{
	SCOPED(strbuf_deinit) struct strbuf text = {0};
	uint64_t id;
	if (!tracefs_read(tracefs, name, "id", &text) || !str_to_u64(str_trim(strbuf_str(&text)), &id))
		return error_errno("cannot read the tracepoint %s", event->name);
	event->attr = request->attr;
	event->attr.type = PERF_TYPE_TRACEPOINT;
	event->attr.config = id;
	event->tracepoint.kind = tracefs_kind(tracefs, name);
	event->tracepoint.filter = request->filter ? xstrdup(request->filter) : NULL;
	ask_for_fields(event, tracefs, name);
	TRY(event_set_rate(event, request->rate));
	TRY(event_negotiate(event));
	vec_push(events, *event);
	*event = (struct event){0};
	return NULL;
}

static struct error *add_probe(event_vec *events, const struct request *request, int tracefs)
{
	SCOPED(event_deinit) struct event event = {.name = xstrdup(request->given)};
	TRY(probe_event_define(tracefs, request->name, &event.tracepoint.own_probe));
	return add_tracepoint(events, &event, request, tracefs, str_from(event.tracepoint.own_probe));
}

static struct error *add_matches(event_vec *events, const struct request *request, int tracefs,
				 const struct strset *names)
{
	vec_foreach (name, &names->items) {
		SCOPED(event_deinit)
		struct event event = {
			.name = xasprintf("%.*s%.*s", STR_ARG(*name), STR_ARG(request->modifiers))};
		if (!str_equal(*name, request->name))
			event.tracepoint.wildcard = xstrdup(request->given);
		if (!has_event(events, event.name))
			TRY(add_tracepoint(events, &event, request, tracefs, *name));
	}
	return NULL;
}

static struct error *explain_unknown(const struct request *request, bool was_refused)
{
	if (was_refused)
		return error_new("no permission to look for the tracepoint '%s', which needs root:\n  sudo "
				 "cairn record -e '%s' ...",
				 request->given, request->given);
	if (strpbrk(request->given, "*?["))
		return error_usage("no tracepoint matches '%s'; they are named as in sched:sched_switch",
				   request->given);
	return error_usage("unknown event '%.*s'; 'cairn list' shows those that work here, and "
			   "tracepoints are named as in sched:sched_switch",
			   STR_ARG(request->name));
}

static struct error *add_request(event_vec *events, struct request *request)
{
	AUTO(free) char *name = xstrndup(request->name.ptr, request->name.len);
	if (event_encode_common(name, &request->attr))
		return add_counter(events, request);
	errno = ENOENT;
	AUTO(close) int tracefs = strchr(name, ':') ? tracefs_open() : -1;
	if (tracefs >= 0 && is_probe_event(request->name))
		return add_probe(events, request, tracefs);
	SCOPED(strset_deinit) struct strset matches = {0};
	if (tracefs >= 0 && tracefs_match(tracefs, request->name, &matches))
		return add_matches(events, request, tracefs, &matches);
	bool was_refused = is_refusal(errno), is_known;
	TRY(event_encode_by_libpfm(name, &request->attr, &is_known));
	return is_known ? add_counter(events, request) : explain_unknown(request, was_refused);
}

static struct error *add_named(event_vec *events, struct str given, const char *filter,
			       struct sampling_rate rate)
{
	AUTO(free) char *full_name = xstrndup(given.ptr, given.len);
	if (has_event(events, full_name))
		return error_usage("the event %s is given twice", full_name);
	struct request request = {full_name, filter, str_from(full_name), .rate = rate,
				  .attr = event_base_attr()};
	take_modifiers(&request.name, &request.attr);
	request.modifiers = str_from(full_name + request.name.len);
	return add_request(events, &request);
}

/* Removes the events from `first` on if they are cycles that never fire. */
static struct error *check_counters(event_vec *events, size_t first)
{
	AUTO_VEC VEC(struct perf_event_attr) attrs = {0};
	for (size_t i = first; i < events->len && event_is_cycles(&events->data[i]); i++)
		vec_push(&attrs, events->data[i].attr);
	if (!attrs.len || cycle_counters_fire(attrs.data, attrs.len))
		return NULL;
	while (events->len > first)
		event_deinit(&vec_pop(events));
	struct error *err = error_new("this machine's cycle counter opens but never fires; use -e cpu-clock");
	err->errnum = ENODATA;
	return err;
}

struct error *events_add(event_vec *events, const char *names, const char *filter, struct sampling_rate rate)
{
	struct str rest = str_from(names);
	do {
		size_t first = events->len;
		TRY(add_named(events, str_split(&rest, ','), filter, rate));
		TRY(check_counters(events, first));
	} while (rest.len);
	return NULL;
}

struct error *events_add_default(event_vec *events, struct sampling_rate rate, struct strbuf *remarks)
{
	AUTO(error_destroy) struct error *no_cycles = events_add(events, "cycles", NULL, rate);
	if (no_cycles && no_cycles->errnum == ENODATA)
		strbuf_add(remarks, STR("; not cycles, as this machine's counter opens but never fires"));
	return no_cycles ? events_add(events, "cpu-clock", NULL, rate) : NULL;
}

struct error *events_add_waits(event_vec *events, struct sampling_rate rate)
{
	bool has_clock = false;
	vec_foreach (event, events)
		has_clock |= event_is_clock(event);
	if (!has_clock)
		TRY(events_add(events, "cpu-clock", NULL,
			       events->len ? (struct sampling_rate){rate.frequency, 0} : rate));
	struct event event = {.name = "off-cpu", .role = ROLE_WAITS, .attr = event_base_attr()};
	event.attr.config = PERF_COUNT_SW_CONTEXT_SWITCHES;
	event.attr.sample_period = 1;
	event.attr.exclude_kernel = false;
	event.attr.context_switch = true;
	return add(events, &event, STR(""));
}

struct error *events_add_tasks(event_vec *events)
{
	struct event event = {.name = "mappings",
			      .role = ROLE_TASKS,
			      .stack_source = STACK_NOT_TAKEN,
			      .attr = event_base_attr()};
	event.attr.mmap = event.attr.mmap2 = event.attr.comm = event.attr.comm_exec = event.attr.task = true;
	return add(events, &event, STR(""));
}
