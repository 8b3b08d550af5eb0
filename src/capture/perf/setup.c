#include "capture/perf/setup.h"

#include <errno.h>
#include <inttypes.h>
#include <linux/capability.h>

#include "capture/bpf/protocol.h"
#include "capture/events/events.h"
#include "capture/host/cpus.h"
#include "capture/host/permissions.h"
#include "capture/perf/scope.h"

static struct error *bpf_permission_error(void)
{
	return permission_error(PARANOIA_IRRELEVANT, "use the bpf engine");
}

static bool wants_whole_cpus(const struct target *target)
{
	return target->kind == TARGET_MACHINE || target->kind == TARGET_CGROUP;
}

/* The greatest need goes first, so that one remedy is enough. The kernel would refuse the least first. */
static struct error *check_options(const struct recorder_options *options, const struct target *target)
{
	if (options->rate.frequency && options->rate.period)
		return error_usage("only one of -F and -c can be given");
	if (options->calls.len &&
	    (target->kind == TARGET_MACHINE || target->kind == TARGET_CGROUP || target->cpus.len))
		return error_usage("--calls is for a command or -p, not for -a, --cgroup or -C");
	if (options->calls.len && !(has_capability(CAP_PERFMON) && has_capability(CAP_BPF)))
		return permission_error(PARANOIA_IRRELEVANT, "probe calls (--calls)");
	if (options->off_cpu && target->cpus.len)
		return error_usage("--off-cpu cannot go with -C: a wait may end on any CPU");
	if (has_capability(CAP_PERFMON))
		return NULL;
	if (options->engine == ENGINE_BPF)
		return bpf_permission_error();
	if (wants_whole_cpus(target) && perf_event_paranoid() > PARANOIA_FOR_CPUS)
		return cpus_permission_error();
	if (options->off_cpu && perf_event_paranoid() > PARANOIA_FOR_KERNEL)
		return permission_error(PARANOIA_FOR_KERNEL, "record waits (--off-cpu)");
	return NULL;
}

static struct error *choose_events(struct setup *setup, const struct recorder_options *options)
{
	for (size_t i = 0; i < options->events.len; i++)
		TRY(events_add(&setup->events, options->events.data[i],
			       i < options->filters.len ? options->filters.data[i] : NULL, options->rate));
	if (options->off_cpu)
		TRY(events_add_waits(&setup->events, options->rate));
	if (!setup->events.len)
		TRY(events_add_default(&setup->events, options->rate, &setup->remarks));
	return events_add_tasks(&setup->events);
}

/* The BPF program would copy a stack at every hit of a tracepoint, wanted or not. */
static enum stack_source bpf_stack_source(const struct event *event, const struct target *target)
{
	if (event->attr.type != PERF_TYPE_TRACEPOINT)
		return STACK_FROM_BPF;
	bool wants_every_hit =
		event->attr.sample_period == 1 && !target->cpus.len && target->kind != TARGET_CGROUP;
	return wants_every_hit && event->tracepoint.kind != TRACEPOINT_WITHOUT_BPF ? STACK_FROM_BPF_TRACEPOINT
										   : STACK_FROM_KERNEL_COPY;
}

/* A rate that the user gave is never thinned. */
static uint64_t bpf_traits(const struct event *event, struct sampling_rate rate)
{
	if (event->role == ROLE_WAITS)
		return WIRE_IS_WAIT;
	if (rate.period && !event_is_clock(event))
		return WIRE_IS_COUNTED;
	bool is_steady = event_is_clock(event) && !event->attr.exclude_kernel && !event->attr.exclude_user;
	return (rate.frequency || rate.period ? 0 : WIRE_MAY_THIN) | (is_steady ? WIRE_IS_STEADY : 0);
}

static struct error *load_bpf(struct setup *setup, const struct recorder_options *options,
			      const struct target *target, const id_vec *cpus)
{
	struct bpf_engine_options engine = {.cpus = cpus,
					    .source = setup->source,
					    .has_members = !wants_whole_cpus(target),
					    .copies_arguments = !options->no_command_lines};
	vec_foreach (event, &setup->events)
		if (bpf_stack_source(event, target) == STACK_FROM_BPF_TRACEPOINT)
			*(event->tracepoint.kind == TRACEPOINT_PROBE ? &engine.has_probes
								     : &engine.has_tracepoints) = true;
	TRY(bpf_engine_create(&engine, &setup->bpf));
	vec_foreach (event, &setup->events) {
		if (event->role == ROLE_TASKS)
			continue;
		event->stack_source = bpf_stack_source(event, target);
		event->attr.sig_data = bpf_traits(event, options->rate);
	}
	return NULL;
}

static struct error *open_rings(struct setup *setup, const id_vec *cpus)
{
	enum ring_load load = RINGS_FOR_TASKS;
	vec_foreach (event, &setup->events) {
		if (event->stack_source == STACK_FROM_KERNEL_COPY)
			load = RINGS_FOR_STACKS;
		else if (load == RINGS_FOR_TASKS &&
			 (event->role == ROLE_WAITS || event->stack_source == STACK_FROM_BPF_TRACEPOINT))
			load = RINGS_FOR_SWITCHES;
	}
	TRY(rings_init(&setup->rings, cpus, load));
	/* A lost sample costs only itself, but a lost mapping or fork costs the samples that follow. */
	if (load != RINGS_FOR_TASKS)
		TRY(rings_init_beside(&setup->task_rings, cpus, &setup->rings));
	vec_foreach (event, &setup->events)
		if (event->role != ROLE_TASKS)
			event_set_stack_source(event, event->stack_source, rings_copy_bytes(&setup->rings));
	return NULL;
}

/* Of attached threads only the first gets bells, as more would take files and locked memory. */
static void open_bells(struct setup *setup, const struct recorder_options *options,
		       const struct target *target)
{
	if (vec_last(&setup->events).on_whole_cpus)
		bells_add(&setup->bells, ANY_THREAD, &setup->rings);
	else
		bells_add(&setup->bells,
			  target->processes.len ? target->processes.data[0].pid : options->command_pid,
			  &setup->rings);
}

static const char *name_as_given(const struct event *event)
{
	return event->tracepoint.wildcard ? event->tracepoint.wildcard : event->name;
}

static void describe_event(struct strbuf *text, const struct event *event)
{
	const struct perf_event_attr *attr = &event->attr;
	if (event->role == ROLE_WAITS)
		strbuf_printf(text, ", off-cpu");
	else if (attr->freq)
		strbuf_printf(text, ", %s at %" PRIu64 " Hz", event->name, (uint64_t)attr->sample_freq);
	else
		strbuf_printf(text, ", %s with period %" PRIu64, name_as_given(event),
			      (uint64_t)attr->sample_period);
	if (event->role == ROLE_SAMPLES && !attr->freq && event_is_clock(event))
		strbuf_printf(text, " (which a program's own rhythm can beat against; -F avoids that)");
	if (event->lost_kernel)
		strbuf_printf(text, " in user space only");
	if (event->on_whole_cpus && event->role == ROLE_SAMPLES)
		strbuf_printf(text, " per CPU");
}

void setup_describe(const struct setup *setup, struct strbuf *text)
{
	strbuf_printf(text, "engine %s", setup->bpf ? "bpf" : "perf");
	vec_foreach (event, &setup->events)
		if (event->role != ROLE_TASKS &&
		    (event == setup->events.data ||
		     strcmp(name_as_given(event), name_as_given(event - 1)) != 0))
			describe_event(text, event);
}

struct error *setup_init(struct setup *setup, const struct recorder_options *options,
			 const struct target *target)
{
	TRY(check_options(options, target));
	TRY(choose_events(setup, options));
	AUTO_VEC id_vec cpus = {0};
	cpus_online(&cpus);
	TRY(scope_choose(&setup->events, options, target, cpus.len));
	AUTO(error_destroy)
	struct error *no_bpf =
		options->engine == ENGINE_PERF ? NULL : load_bpf(setup, options, target, &cpus);
	if (no_bpf && options->engine == ENGINE_BPF)
		return no_bpf->errnum == EPERM ? bpf_permission_error()
					       : error_new("cannot use the bpf engine: %s; use --engine perf",
							   no_bpf->message);
	TRY(open_rings(setup, &cpus));
	if (no_bpf)
		strbuf_printf(&setup->remarks, "; not bpf, as %s", no_bpf->message);

	setup->opened = (struct open_events){.events = &setup->events,
					     .rings = &setup->rings,
					     .task_rings = setup->task_rings.each.len ? &setup->task_rings
										      : &setup->rings,
					     .target = target,
					     .bpf = setup->bpf};
	TRY(open_events_open(&setup->opened, options->command_pid, options->delayed));
	if (!setup->bpf)
		open_bells(setup, options, target);
	return NULL;
}

void setup_deinit(struct setup *setup)
{
	open_events_deinit(&setup->opened);
	bells_deinit(&setup->bells);
	rings_deinit(&setup->task_rings);
	rings_deinit(&setup->rings);
	bpf_engine_destroy(setup->bpf);
	events_deinit(&setup->events);
	strbuf_deinit(&setup->remarks);
}
