#include "capture/perf/open_events.h"

#include <errno.h>
#include <sys/ioctl.h>

#include "capture/host/close_later.h"
#include "capture/host/cpus.h"
#include "capture/host/permissions.h"
#include "capture/host/system.h"

enum { MOST_THREAD_SCANS = 8, MOST_TRACEPOINTS_AWAITED = 16 };

enum start { START_WHEN_TOLD, START_TASKS_AT_EXEC, START_ALL_AT_EXEC };

/* A probe of Cairn's own must be closed before its definition can go. */
static bool is_slow_to_close(const struct event *event)
{
	return event->attr.type == PERF_TYPE_TRACEPOINT && !event->tracepoint.own_probe;
}

/* The kernel waits for RCU as the last event of each tracepoint is closed, which for all system calls adds up
 * to a quarter of a minute. */
static void close_tracepoints_later(const struct open_events *opened, int *gate)
{
	size_t tracepoints = 0;
	vec_foreach (event, opened->events)
		tracepoints += is_slow_to_close(event);
	if (tracepoints <= MOST_TRACEPOINTS_AWAITED)
		return;
	AUTO_VEC id_vec fds = {0};
	vec_foreach (one, &opened->each)
		if (is_slow_to_close(event_of(opened, one)))
			vec_push(&fds, (uint32_t)one->fd);
	*gate = close_later(&fds);
}

void open_events_deinit(struct open_events *opened)
{
	AUTO(close) int gate = -1;
	if (opened->each.len)
		close_tracepoints_later(opened, &gate);
	vec_foreach (one, &opened->each)
		close(one->fd);
	vec_deinit(&opened->each);
	map_deinit(&opened->by_id);
}

static struct error *explain_failure(const struct open_events *opened, const struct event *event, int32_t tid)
{
	if (is_refusal(errno))
		return tid == ANY_THREAD
			       ? cpus_permission_error()
			       : permission_error(PARANOIA_IRRELEVANT,
						  "record process %d, which is another user's or privileged",
						  tid);
	if (errno == EMFILE)
		return error_new("the limit on open files is too low for this many threads and CPUs; raise "
				 "'ulimit -n', or run Cairn with sudo");
	if (opened->target->cgroup_path && (errno == ENOENT || errno == EBADF))
		return error_new("%s is not in the hierarchy of cgroups that has the perf_event controller",
				 opened->target->cgroup_path);
	return error_errno("cannot open the event %s", event->name);
}

static struct error *attach_program(const struct open_events *opened, const struct event *event, int fd)
{
	if (event->stack_source != STACK_FROM_BPF && event->stack_source != STACK_FROM_BPF_TRACEPOINT)
		return NULL;
	enum sampler_program program = event->stack_source == STACK_FROM_BPF	    ? PROGRAM_FOR_SAMPLES
				       : event->tracepoint.kind == TRACEPOINT_PROBE ? PROGRAM_FOR_PROBES
										    : PROGRAM_FOR_TRACEPOINTS;
	/* A tracepoint takes a program once, for all of its events. */
	if (ioctl(fd, PERF_EVENT_IOC_SET_BPF, bpf_engine_program(opened->bpf, program)) == 0 ||
	    errno == EEXIST)
		return NULL;
	return error_errno("cannot attach the BPF program to %s (--engine perf needs none)", event->name);
}

static struct error *set_filter(const struct event *event, int fd)
{
	const struct tracepoint *tracepoint = &event->tracepoint;
	if (!tracepoint->filter || ioctl(fd, PERF_EVENT_IOC_SET_FILTER, tracepoint->filter) == 0)
		return NULL;
	SCOPED(strbuf_deinit) struct strbuf fields = {0};
	if (tracepoint->fields)
		tracepoint_fields_list(tracepoint->fields, &fields);
	return error_usage(
		"the kernel rejects the filter '%s' for %s%s%s; a filter is like 'count >= 1000 && fd == 1'",
		tracepoint->filter, event->name, fields.len ? ", whose fields are " : "",
		strbuf_cstr(&fields));
}

static struct error *open_one(struct open_events *opened, struct open_event one, const struct ring *ring,
			      enum start start)
{
	const struct event *event = event_of(opened, &one);
	struct perf_event_attr attr = event_attr_on(event, one.cpu);
	attr.inherit = one.tid != ANY_THREAD;
	attr.enable_on_exec =
		start == START_ALL_AT_EXEC || (start == START_TASKS_AT_EXEC && event->role == ROLE_TASKS);
	/* Processes are moved into cgroups, so the mappings of those outside are wanted too. */
	bool in_cgroup = opened->target->kind == TARGET_CGROUP && event->role != ROLE_TASKS;
	AUTO(close)
	int fd = in_cgroup ? event_open(&attr, opened->target->cgroup_fd, (int)one.cpu, PERF_FLAG_PID_CGROUP)
			   : event_open(&attr, one.tid, (int)one.cpu, 0);
	if (fd < 0)
		return errno == ESRCH ? NULL : explain_failure(opened, event, one.tid);
	TRY(attach_program(opened, event, fd));
	TRY(set_filter(event, fd));
	uint64_t id;
	if (ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring->fd) < 0 || ioctl(fd, PERF_EVENT_IOC_ID, &id) < 0)
		return error_errno("cannot connect the event %s to its ring", event->name);
	one.fd = take_fd(&fd);
	*map_slot(&opened->by_id, id) = vec_push(&opened->each, one);
	return NULL;
}

static bool counts_on(const struct open_events *opened, const struct event *event, uint32_t cpu)
{
	return event->role == ROLE_TASKS ||
	       (cpus_allow(&event->cpus, cpu) && cpus_allow(&opened->target->cpus, cpu));
}

/* With ANY_THREAD those that count per CPU, and else those that count per task. */
static struct error *open_all_events(struct open_events *opened, int32_t tid, enum start start)
{
	for (uint32_t index = 0; index < opened->events->len; index++) {
		const struct event *event = &opened->events->data[index];
		const struct rings *rings = event->role == ROLE_TASKS ? opened->task_rings : opened->rings;
		vec_foreach (ring, &rings->each)
			if (counts_on(opened, event, ring->cpu) &&
			    event->on_whole_cpus == (tid == ANY_THREAD))
				TRY(open_one(opened, (struct open_event){-1, tid, ring->cpu, index}, ring,
					     start));
	}
	return NULL;
}

static struct error *open_new_threads(struct open_events *opened, struct map *seen)
{
	AUTO_VEC id_vec pids = {0}, tids = {0};
	target_list_processes(opened->target, &pids);
	vec_foreach (pid, &pids) {
		list_threads((int32_t)*pid, &tids);
		vec_foreach (tid, &tids) {
			if (map_get(seen, *tid) != NO_ID)
				continue;
			*map_slot(seen, *tid) = true;
			TRY(open_all_events(opened, (int32_t)*tid, START_WHEN_TOLD));
		}
	}
	return NULL;
}

/* A thread that starts meanwhile inherits events or not, depending on who starts it and when. So it gets its
 * own too, and the samples that then come twice are weeded out later. */
static struct error *open_for_threads(struct open_events *opened)
{
	SCOPED(map_deinit) struct map seen = {0};
	TRY(open_new_threads(opened, &seen));
	for (int scan = 1; scan < MOST_THREAD_SCANS; scan++) {
		size_t before = seen.entries.len;
		TRY(open_new_threads(opened, &seen));
		if (seen.entries.len == before)
			break;
		opened->may_overlap = true;
	}
	return opened->each.len ? NULL : error_new("the process has ended");
}

struct error *open_events_open(struct open_events *opened, int32_t command, bool delayed)
{
	TRY(open_all_events(opened, ANY_THREAD, START_WHEN_TOLD));
	if (opened->target->kind == TARGET_COMMAND)
		return open_all_events(opened, command, delayed ? START_TASKS_AT_EXEC : START_ALL_AT_EXEC);
	return opened->target->kind == TARGET_PROCESSES ? open_for_threads(opened) : NULL;
}

void open_events_enable_tasks(const struct open_events *opened)
{
	vec_foreach (one, &opened->each)
		if (event_of(opened, one)->role == ROLE_TASKS &&
		    (one->tid == ANY_THREAD || opened->target->kind != TARGET_COMMAND))
			ioctl(one->fd, PERF_EVENT_IOC_ENABLE, 0);
}

bool open_event_samples_whole_cpu(const struct open_events *opened, const struct open_event *one)
{
	return one->tid == ANY_THREAD && event_of(opened, one)->role != ROLE_TASKS;
}

void open_events_set_sampling(struct open_events *opened, bool enabled, bool per_cpu_only)
{
	opened->is_sampling = enabled;
	vec_foreach (one, &opened->each) {
		bool is_exempt =
			one->tid == ANY_THREAD ? CPU_ISSET(one->cpu, &opened->left_out_cpus) : per_cpu_only;
		if (event_of(opened, one)->role != ROLE_TASKS && !is_exempt)
			ioctl(one->fd, enabled ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
	}
}

void open_events_admit_cpu(struct open_events *opened, uint32_t cpu)
{
	CPU_CLR(cpu, &opened->left_out_cpus);
	vec_foreach (one, &opened->each)
		if (opened->is_sampling && one->cpu == cpu && open_event_samples_whole_cpu(opened, one))
			ioctl(one->fd, PERF_EVENT_IOC_ENABLE, 0);
}

const struct open_event *open_events_find(const struct open_events *opened, uint64_t event_id)
{
	uint32_t index = map_get(&opened->by_id, event_id);
	return index == NO_ID ? NULL : &opened->each.data[index];
}

struct event_reading open_event_read(const struct open_event *one)
{
	struct event_reading reading = {0};
	return read(one->fd, &reading, sizeof reading) < 0 ? (struct event_reading){0} : reading;
}
