#include "capture/perf/scope.h"

#include <sched.h>

#include "base/file_limit.h"
#include "capture/host/permissions.h"
#include "capture/host/system.h"

enum { SPARE_FILES = 256 }; /* for the binaries, the output and the rest */

/* Capabilities do not tell: a user namespace or a sandbox may refuse all the same. */
static bool may_use_whole_cpus(void)
{
	struct perf_event_attr attr = event_base_attr();
	AUTO(close) int fd = event_open(&attr, -1, sched_getcpu(), 0);
	return fd >= 0;
}

static size_t count_tasks(const struct target *target)
{
	AUTO_VEC id_vec pids = {0}, tids = {0};
	target_list_processes(target, &pids);
	size_t tasks = target->kind == TARGET_COMMAND;
	vec_foreach (pid, &pids) {
		list_threads((int32_t)*pid, &tids);
		tasks += tids.len;
	}
	return tasks;
}

/* A period on a counted event is for exact counts, which other programs' events must not advance. A software
 * event's frequency would be theirs to steer. */
static bool gains_from_whole_cpus(const struct event *event, enum sampling_scope sampling)
{
	if (event->role != ROLE_SAMPLES)
		return false;
	return event_is_clock(event) ||
	       (event->attr.freq && (event_is_hardware(event) || sampling == SAMPLING_CPU));
}

/* Following threads takes a file for each thread, CPU and event, and one more for the thread's CPU time. */
static bool fits_file_limit(const event_vec *events, const struct target *target, size_t cpu_count)
{
	uint64_t tasks = count_tasks(target), files = SPARE_FILES + 3 * cpu_count;
	vec_foreach (event, events)
		files += (event->on_whole_cpus ? 1 : tasks) * cpu_count;
	return raise_file_limit(2 * (files + tasks)) >= files;
}

static void put_all_on_whole_cpus(event_vec *events)
{
	vec_foreach (event, events)
		event->on_whole_cpus = true;
}

struct error *scope_choose(event_vec *events, const struct recorder_options *options,
			   const struct target *target, size_t cpu_count)
{
	if (target->kind == TARGET_MACHINE || target->kind == TARGET_CGROUP) {
		if (options->sampling == SAMPLING_TASK)
			return error_usage("--sampling task needs a command or -p");
		put_all_on_whole_cpus(events);
		fits_file_limit(events, target, cpu_count);
		return NULL;
	}
	bool is_allowed = options->sampling != SAMPLING_TASK && may_use_whole_cpus(), uses_whole_cpus = false;
	if (options->sampling == SAMPLING_CPU && !is_allowed)
		return permission_error(PARANOIA_FOR_CPUS, "sample per CPU (--sampling cpu)");
	vec_foreach (event, events) {
		event->on_whole_cpus = is_allowed && gains_from_whole_cpus(event, options->sampling);
		uses_whole_cpus |= event->on_whole_cpus;
	}
	/* A per-task event would not outlast a setuid exec, as the samples then do. */
	vec_foreach (event, events)
		event->on_whole_cpus |= uses_whole_cpus && event->role == ROLE_TASKS;
	if (!fits_file_limit(events, target, cpu_count) && is_allowed && target->kind == TARGET_PROCESSES)
		put_all_on_whole_cpus(events);
	return NULL;
}
