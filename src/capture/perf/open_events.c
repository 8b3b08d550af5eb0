#include "capture/perf/open_events.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <sys/param.h>

#include "capture/host/cpus.h"
#include "capture/host/permissions.h"
#include "capture/host/system.h"

enum { MOST_THREAD_SCANS = 8 };

enum start { START_WHEN_TOLD, START_TASKS_AT_EXEC, START_ALL_AT_EXEC };

void open_events_deinit(struct open_events *opened)
{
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
	bool for_tracepoint = event->stack_source == STACK_FROM_BPF_TRACEPOINT;
	if (event->stack_source != STACK_FROM_BPF && !for_tracepoint)
		return NULL;
	/* A tracepoint takes a program once, for all of its events. */
	if (ioctl(fd, PERF_EVENT_IOC_SET_BPF, bpf_engine_program(opened->bpf, for_tracepoint)) == 0 ||
	    errno == EEXIST)
		return NULL;
	return error_errno("cannot attach the BPF program to %s (--engine perf needs none)", event->name);
}

static struct error *open_one(struct open_events *opened, struct open_event one, const struct ring *ring,
			      enum start start)
{
	const struct event *event = event_of(opened, &one);
	struct perf_event_attr attr = event->attr;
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

static struct error *open_all_events(struct open_events *opened, int32_t tid, enum start start)
{
	for (uint32_t event = 0; event < opened->events->len; event++)
		vec_foreach (ring, &opened->rings->each)
			if (counts_on(opened, &opened->events->data[event], ring->cpu))
				TRY(open_one(opened, (struct open_event){-1, tid, ring->cpu, event}, ring,
					     start));
	return NULL;
}

struct error *open_events_for_command(struct open_events *opened, int32_t pid, bool delayed)
{
	return open_all_events(opened, pid, delayed ? START_TASKS_AT_EXEC : START_ALL_AT_EXEC);
}

struct error *open_events_for_cpus(struct open_events *opened)
{
	return open_all_events(opened, ANY_THREAD, START_WHEN_TOLD);
}

static struct error *open_new_threads(struct open_events *opened, struct map *seen)
{
	AUTO_VEC id_vec tids = {0};
	vec_foreach (process, &opened->target->processes) {
		list_threads(process->pid, &tids);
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
struct error *open_events_for_threads(struct open_events *opened)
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

static void control(const struct open_events *opened, bool tasks, unsigned long request)
{
	vec_foreach (one, &opened->each)
		if ((event_of(opened, one)->role == ROLE_TASKS) == tasks)
			ioctl(one->fd, request, 0);
}

void open_events_enable_tasks(const struct open_events *opened)
{
	control(opened, true, PERF_EVENT_IOC_ENABLE);
}

void open_events_set_sampling(const struct open_events *opened, bool enabled)
{
	control(opened, false, enabled ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE);
}

const struct open_event *open_events_find(const struct open_events *opened, uint64_t event_id)
{
	uint32_t index = map_get(&opened->by_id, event_id);
	return index == NO_ID ? NULL : &opened->each.data[index];
}

/* A thread's event counts as enabled on whichever CPU the thread runs, but as running only on its own. So the
 * open events of one thread and event, which lie together, have one enabled time between them. */
static bool shares_enabled_time(const struct open_events *opened, const struct open_event *one)
{
	return one > opened->each.data && one->tid != ANY_THREAD && one->tid == one[-1].tid &&
	       strcmp(event_of(opened, one)->name, event_of(opened, one - 1)->name) == 0;
}

struct event_totals open_events_read_totals(const struct open_events *opened)
{
	struct event_totals totals = {0};
	vec_foreach (one, &opened->each) {
		struct {
			uint64_t count, enabled_ns, running_ns, lost;
		} values = {0};
		if (read(one->fd, &values, sizeof values) < 0)
			continue;
		const struct event *event = event_of(opened, one);
		totals.lost += values.lost;
		totals.lost_tasks += event->role == ROLE_TASKS ? values.lost : 0;
		if (!event_is_hardware(event) || (one->tid != ANY_THREAD && opened->target->cpus.len))
			continue;
		totals.running_ns += values.running_ns;
		totals.enabled_ns += shares_enabled_time(opened, one) ? 0 : values.enabled_ns;
	}
	totals.running_ns = MIN(totals.running_ns, totals.enabled_ns);
	return totals;
}
