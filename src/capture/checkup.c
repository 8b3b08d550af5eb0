#include "capture/checkup.h"

#include <linux/capability.h>

#include "base/privilege.h"
#include "capture/events/events.h"
#include "capture/host/permissions.h"
#include "capture/host/system.h"
#include "capture/perf/setup.h"
#include "resolve/perf/event_names.h"

struct trial {
	const char *subject, *when_good, *event;
	enum engine engine;
	enum sampling_scope sampling;
	bool off_cpu, machine;
};

static const struct trial trials[] = {
	{"engine bpf", "whole stacks of any depth", .engine = ENGINE_BPF},
	{"engine perf", "the kernel's copy of the stack, joined beyond it", .engine = ENGINE_PERF},
	{"kernel frames", "time in the kernel is sampled too", .event = "cpu-clock:k"},
	{"--sampling cpu", "short threads and processes are counted too", .sampling = SAMPLING_CPU},
	{"--off-cpu", "waits can be recorded", .off_cpu = true},
	{"-a, -C, --cgroup", "whole CPUs can be recorded", .machine = true},
	{"tracepoints", "such as -e sched:sched_switch", .event = "sched:sched_switch"},
};

/* Takes over the error, whose first line is the reason and the rest the remedy. */
static void add_finding(struct diagnosis *diagnosis, const char *subject, const char *when_good,
			struct error *err)
{
	struct str remedy = str_from(err ? err->message : when_good), detail = str_split(&remedy, '\n');
	struct arena *arena = &diagnosis->arena;
	vec_push(&diagnosis->findings,
		 (struct finding){subject, !err, arena_copy(arena, detail), arena_copy(arena, remedy)});
	error_destroy(err);
}

/* The events are opened on this process, and never enabled. */
static struct error *try_setup(const struct trial *trial)
{
	WITH_PRIVILEGE(TO_SAMPLE);
	const char *event = trial->event ? trial->event : "cpu-clock";
	const struct recorder_options options = {.events = {&event, 1, 1},
						 .engine = trial->engine,
						 .sampling = trial->sampling,
						 .off_cpu = trial->off_cpu,
						 .command_pid = getpid(),
						 .delayed = true};
	const struct target target = {.kind = trial->machine ? TARGET_MACHINE : TARGET_COMMAND};
	SCOPED(setup_deinit) struct setup setup = {0};
	return setup_init(&setup, &options, &target);
}

/* The kernel shows zeros to a user who may not see its addresses. */
static struct error *try_kernel_names(void)
{
	int64_t restriction = read_number("/proc/sys/kernel/kptr_restrict", 0);
	if (access("/proc/kallsyms", R_OK) < 0)
		return error_errno("cannot read /proc/kallsyms");
	if (restriction > 1)
		return error_new("the kernel hides its addresses from everybody:\n  sudo sysctl "
				 "kernel.kptr_restrict=1");
	if (has_capability(CAP_SYSLOG) || (!restriction && perf_event_paranoid() <= PARANOIA_FOR_KERNEL))
		return NULL;
	return error_new("the kernel hides its addresses from this user; use sudo, or:\n"
			 "  sudo sysctl kernel.kptr_restrict=0 kernel.perf_event_paranoid=1");
}

static struct error *try_reading_processes(void)
{
	int64_t scope = read_number("/proc/sys/kernel/yama/ptrace_scope", 0);
	if (scope > 2)
		return error_new("kernel.yama.ptrace_scope=3 forbids it until the next boot");
	if (!scope || has_capability(CAP_SYS_PTRACE))
		return NULL;
	return error_new("Yama keeps Cairn from reading the stacks of %s; use sudo, or:\n"
			 "  sudo sysctl kernel.yama.ptrace_scope=0",
			 scope == 1 ? "processes that it did not start" : "processes");
}

void checkup_abilities(struct diagnosis *diagnosis)
{
	for (const struct trial *trial = trials; trial < trials + ARRAY_LEN(trials); trial++)
		add_finding(diagnosis, trial->subject, trial->when_good, try_setup(trial));
	add_finding(diagnosis, "kernel names", "from /proc/kallsyms", try_kernel_names());
	add_finding(diagnosis, "joining", "deep stacks can be read from the live process",
		    try_reading_processes());
}

static bool is_alias(const struct generic_event *event)
{
	return event > generic_events && event->type == event[-1].type && event->config == event[-1].config;
}

/* Events that fare alike share a finding, which lists them before its reason. */
struct event_group {
	const char *subject;
	struct strbuf names;
	struct error *first_error;
};

void checkup_events(struct diagnosis *diagnosis)
{
	enum { WORKING, REFUSED, MISSING };
	struct event_group groups[] = {[WORKING] = {.subject = "available"},
				       [REFUSED] = {.subject = "refused"},
				       [MISSING] = {.subject = "missing"}};
	for (const struct generic_event *event = generic_events; event->name; event++) {
		if (is_alias(event))
			continue;
		SCOPED(events_deinit) event_vec events = {0};
		AUTO(error_destroy)
		struct error *err = events_add(&events, event->name, NULL, (struct sampling_rate){0});
		struct event_group *group = &groups[!err		      ? WORKING
						    : is_refusal(err->errnum) ? REFUSED
									      : MISSING];
		strbuf_join(&group->names, ", ", "%s", event->name);
		if (!group->first_error)
			group->first_error = TAKE(err);
	}
	for (struct event_group *group = groups; group < groups + ARRAY_LEN(groups); group++) {
		AUTO(error_destroy) struct error *err = group->first_error;
		const char *names = strbuf_cstr(&group->names);
		if (*names)
			add_finding(diagnosis, group->subject, names,
				    err ? error_new("%s\n%s", names, err->message) : NULL);
		strbuf_deinit(&group->names);
	}
}
