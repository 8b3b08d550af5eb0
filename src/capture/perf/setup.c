#include "capture/perf/setup.h"

#include <errno.h>
#include <inttypes.h>
#include <linux/capability.h>

#include "base/file_limit.h"
#include "capture/host/cpus.h"
#include "capture/host/permissions.h"
#include "capture/host/system.h"

enum { SPARE_FILES = 256 }; /* for the binaries, the output and the rest */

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
	vec_foreach (names, &options->events)
		TRY(events_add(&setup->events, *names, options->rate));
	if (options->off_cpu)
		TRY(events_add_waits(&setup->events, options->rate));
	if (!setup->events.len)
		TRY(events_add_default(&setup->events, options->rate));
	return events_add_tasks(&setup->events);
}

/* Following threads takes a file for each thread, CPU and event. If that is more than can be had, sampling
 * whole CPUs and keeping the target's share takes one for each CPU and event. */
static bool needs_whole_cpus(const struct setup *setup, const struct target *target, size_t cpus)
{
	AUTO_VEC id_vec tids = {0};
	size_t threads = 1;
	vec_foreach (process, &target->processes) {
		list_threads(process->pid, &tids);
		threads += tids.len;
	}
	uint64_t files = (threads * setup->events.len + 2) * cpus + SPARE_FILES;
	bool fits = raise_file_limit(2 * files) >= files;
	if (target->kind != TARGET_PROCESSES)
		return wants_whole_cpus(target);
	return !fits && (has_capability(CAP_PERFMON) || perf_event_paranoid() <= PARANOIA_FOR_CPUS);
}

/* The BPF program would copy a stack at every hit of a tracepoint, wanted or not. */
static enum stack_source bpf_stack_source(const struct event *event, const struct target *target)
{
	if (event->attr.type != PERF_TYPE_TRACEPOINT)
		return STACK_FROM_BPF;
	bool wants_every_hit =
		event->attr.sample_period == 1 && !target->cpus.len && target->kind != TARGET_CGROUP;
	return wants_every_hit ? STACK_FROM_BPF_TRACEPOINT : STACK_FROM_KERNEL_COPY;
}

static struct error *load_bpf(struct setup *setup, const struct recorder_options *options,
			      const struct target *target, const id_vec *cpus)
{
	struct bpf_engine_options engine = {.cpus = cpus,
					    .source = setup->source,
					    .thins = !options->rate.frequency && !options->rate.period,
					    .has_members = !wants_whole_cpus(target)};
	vec_foreach (event, &setup->events)
		engine.has_tracepoints |= bpf_stack_source(event, target) == STACK_FROM_BPF_TRACEPOINT;
	TRY(bpf_engine_create(&engine, &setup->bpf));
	vec_foreach (event, &setup->events)
		if (event->role != ROLE_TASKS)
			event->stack_source = bpf_stack_source(event, target);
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
	vec_foreach (event, &setup->events)
		if (event->role != ROLE_TASKS)
			event_set_stack_source(event, event->stack_source, rings_copy_bytes(&setup->rings));
	return NULL;
}

static void describe_event(struct strbuf *text, const struct event *event)
{
	const struct perf_event_attr *attr = &event->attr;
	if (event->role == ROLE_WAITS)
		strbuf_printf(text, ", off-cpu");
	else if (attr->freq)
		strbuf_printf(text, ", %s at %" PRIu64 " Hz", event->name, (uint64_t)attr->sample_freq);
	else
		strbuf_printf(text, ", %s with period %" PRIu64, event->name, (uint64_t)attr->sample_period);
	if (event->lost_kernel)
		strbuf_printf(text, " in user space only");
}

void setup_describe(const struct setup *setup, struct strbuf *text)
{
	strbuf_printf(text, "engine %s", setup->bpf ? "bpf" : "perf");
	vec_foreach (event, &setup->events)
		if (event->role != ROLE_TASKS &&
		    (event == setup->events.data || strcmp(event->name, event[-1].name) != 0))
			describe_event(text, event);
}

struct error *setup_init(struct setup *setup, const struct recorder_options *options,
			 const struct target *target)
{
	TRY(check_options(options, target));
	TRY(choose_events(setup, options));
	AUTO_VEC id_vec cpus = {0};
	cpus_online(&cpus);
	setup->on_whole_cpus = needs_whole_cpus(setup, target, cpus.len);
	AUTO(error_destroy)
	struct error *no_bpf =
		options->engine == ENGINE_PERF ? NULL : load_bpf(setup, options, target, &cpus);
	if (no_bpf && options->engine == ENGINE_BPF)
		return no_bpf->errnum == EPERM ? bpf_permission_error()
					       : error_new("cannot use the bpf engine: %s; use --engine perf",
							   no_bpf->message);
	TRY(open_rings(setup, &cpus));
	setup->why_not_bpf = TAKE(no_bpf);

	setup->opened = (struct open_events){
		.events = &setup->events, .rings = &setup->rings, .target = target, .bpf = setup->bpf};
	if (setup->on_whole_cpus)
		return open_events_for_cpus(&setup->opened);
	return target->kind == TARGET_COMMAND
		       ? open_events_for_command(&setup->opened, options->command_pid, options->delayed)
		       : open_events_for_threads(&setup->opened);
}

void setup_deinit(struct setup *setup)
{
	open_events_deinit(&setup->opened);
	rings_deinit(&setup->rings);
	bpf_engine_destroy(setup->bpf);
	events_deinit(&setup->events);
	error_destroy(setup->why_not_bpf);
}
