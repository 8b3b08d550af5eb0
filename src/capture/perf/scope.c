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

static void list_tasks(const struct recorder_options *options, const struct target *target, id_vec *tasks)
{
	AUTO_VEC id_vec pids = {0}, tids = {0};
	if (target->kind == TARGET_COMMAND)
		vec_push(tasks, (uint32_t)options->command_pid);
	target_list_processes(target, &pids);
	vec_foreach (pid, &pids) {
		list_threads((int32_t)*pid, &tids);
		vec_append(tasks, tids.data, tids.len);
	}
}

/* Leaves `cpus` empty if it is all of them, or unknown. */
static void find_allowed_cpus(const id_vec *tasks, size_t cpu_count, id_vec *cpus)
{
	cpu_set_t allowed = {0}, own;
	vec_foreach (tid, tasks)
		if (sched_getaffinity((pid_t)*tid, sizeof own, &own) == 0)
			CPU_OR(&allowed, &allowed, &own);
	for (uint32_t cpu = 0; cpu < CPU_SETSIZE && (size_t)CPU_COUNT(&allowed) < cpu_count; cpu++)
		if (CPU_ISSET(cpu, &allowed))
			vec_push(cpus, cpu);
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
static bool fits_file_limit(const event_vec *events, size_t tasks, size_t cpu_count, const id_vec *whole_cpus)
{
	uint64_t files = SPARE_FILES + 3 * cpu_count;
	vec_foreach (event, events) {
		size_t whole = !event->on_whole_cpus ? 0 : whole_cpus->len ? whole_cpus->len : cpu_count;
		files += whole + tasks * (cpu_count - whole);
	}
	return raise_file_limit(2 * (files + tasks)) >= files;
}

static void put_all_on_whole_cpus(event_vec *events, id_vec *whole_cpus)
{
	whole_cpus->len = 0;
	vec_foreach (event, events)
		event->on_whole_cpus = true;
}

struct error *scope_choose(event_vec *events, const struct recorder_options *options,
			   const struct target *target, size_t cpu_count, id_vec *whole_cpus)
{
	if (target->kind == TARGET_MACHINE || target->kind == TARGET_CGROUP) {
		if (options->sampling == SAMPLING_TASK)
			return error_usage("--sampling task needs a command or -p");
		put_all_on_whole_cpus(events, whole_cpus);
		fits_file_limit(events, 0, cpu_count, whole_cpus);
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
	AUTO_VEC id_vec tasks = {0};
	list_tasks(options, target, &tasks);
	find_allowed_cpus(&tasks, cpu_count, whole_cpus);
	if (!fits_file_limit(events, tasks.len, cpu_count, whole_cpus) && is_allowed &&
	    target->kind == TARGET_PROCESSES)
		put_all_on_whole_cpus(events, whole_cpus);
	return NULL;
}
