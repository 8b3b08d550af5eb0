#include "capture/perf/taps.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <sys/param.h>

#include "capture/host/cpus.h"
#include "capture/host/permissions.h"
#include "capture/host/system.h"

enum { MOST_THREAD_SCANS = 8 };

enum start { START_WHEN_TOLD, START_TASKS_AT_EXEC, START_ALL_AT_EXEC };

void taps_deinit(struct taps *taps)
{
	vec_foreach (tap, &taps->each)
		close(tap->fd);
	vec_deinit(&taps->each);
	map_deinit(&taps->by_id);
}

static struct error *explain_failure(const struct taps *taps, const struct event *event, int32_t tid)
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
	if (taps->target->cgroup_path && (errno == ENOENT || errno == EBADF))
		return error_new("%s is not in the hierarchy of cgroups that has the perf_event controller",
				 taps->target->cgroup_path);
	return error_errno("cannot open the event %s", event->name);
}

static struct error *attach_program(const struct taps *taps, const struct event *event, int fd)
{
	bool for_tracepoint = event->stack_source == STACK_FROM_BPF_TRACEPOINT;
	if (event->stack_source != STACK_FROM_BPF && !for_tracepoint)
		return NULL;
	/* A tracepoint takes a program once, for all of its events. */
	if (ioctl(fd, PERF_EVENT_IOC_SET_BPF, bpf_engine_program(taps->bpf, for_tracepoint)) == 0 ||
	    errno == EEXIST)
		return NULL;
	return error_errno("cannot attach the BPF program to %s (--engine perf needs none)", event->name);
}

static struct error *open_tap(struct taps *taps, struct tap tap, const struct ring *ring, enum start start)
{
	const struct event *event = tap_event(taps, &tap);
	struct perf_event_attr attr = event->attr;
	attr.inherit = tap.tid != ANY_THREAD;
	attr.enable_on_exec =
		start == START_ALL_AT_EXEC || (start == START_TASKS_AT_EXEC && event->role == ROLE_TASKS);
	/* Processes are moved into cgroups, so the mappings of those outside are wanted too. */
	bool in_cgroup = taps->target->kind == TARGET_CGROUP && event->role != ROLE_TASKS;
	AUTO(close)
	int fd = in_cgroup ? event_open(&attr, taps->target->cgroup_fd, (int)tap.cpu, PERF_FLAG_PID_CGROUP)
			   : event_open(&attr, tap.tid, (int)tap.cpu, 0);
	if (fd < 0)
		return errno == ESRCH ? NULL : explain_failure(taps, event, tap.tid);
	TRY(attach_program(taps, event, fd));
	uint64_t id;
	if (ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring->fd) < 0 || ioctl(fd, PERF_EVENT_IOC_ID, &id) < 0)
		return error_errno("cannot connect the event %s to its ring", event->name);
	tap.fd = take_fd(&fd);
	*map_slot(&taps->by_id, id) = vec_push(&taps->each, tap);
	return NULL;
}

static bool counts_on(const struct taps *taps, const struct event *event, uint32_t cpu)
{
	return event->role == ROLE_TASKS ||
	       (cpus_allow(&event->cpus, cpu) && cpus_allow(&taps->target->cpus, cpu));
}

static struct error *open_all_events(struct taps *taps, int32_t tid, enum start start)
{
	for (uint32_t event = 0; event < taps->events->len; event++)
		vec_foreach (ring, &taps->rings->each)
			if (counts_on(taps, &taps->events->data[event], ring->cpu))
				TRY(open_tap(taps, (struct tap){-1, tid, ring->cpu, event}, ring, start));
	return NULL;
}

struct error *taps_open_command(struct taps *taps, int32_t pid, bool delayed)
{
	return open_all_events(taps, pid, delayed ? START_TASKS_AT_EXEC : START_ALL_AT_EXEC);
}

struct error *taps_open_cpus(struct taps *taps)
{
	return open_all_events(taps, ANY_THREAD, START_WHEN_TOLD);
}

static struct error *open_new_threads(struct taps *taps, struct map *opened)
{
	AUTO_VEC id_vec tids = {0};
	vec_foreach (process, &taps->target->processes) {
		list_threads(process->pid, &tids);
		vec_foreach (tid, &tids) {
			if (map_get(opened, *tid) != NO_ID)
				continue;
			*map_slot(opened, *tid) = true;
			TRY(open_all_events(taps, (int32_t)*tid, START_WHEN_TOLD));
		}
	}
	return NULL;
}

/* A thread that starts meanwhile inherits taps or not, depending on who starts it and when. So it gets its
 * own too, and the samples that then come twice are weeded out later. */
struct error *taps_open_threads(struct taps *taps)
{
	SCOPED(map_deinit) struct map opened = {0};
	TRY(open_new_threads(taps, &opened));
	for (int scan = 1; scan < MOST_THREAD_SCANS; scan++) {
		size_t before = opened.entries.len;
		TRY(open_new_threads(taps, &opened));
		if (opened.entries.len == before)
			break;
		taps->may_overlap = true;
	}
	return taps->each.len ? NULL : error_new("the process has ended");
}

static void control(const struct taps *taps, bool tasks, unsigned long request)
{
	vec_foreach (tap, &taps->each)
		if ((tap_event(taps, tap)->role == ROLE_TASKS) == tasks)
			ioctl(tap->fd, request, 0);
}

void taps_enable_tasks(const struct taps *taps)
{
	control(taps, true, PERF_EVENT_IOC_ENABLE);
}

void taps_set_sampling(const struct taps *taps, bool enabled)
{
	control(taps, false, enabled ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE);
}

const struct tap *taps_find(const struct taps *taps, uint64_t event_id)
{
	uint32_t index = map_get(&taps->by_id, event_id);
	return index == NO_ID ? NULL : &taps->each.data[index];
}

/* A thread's tap counts as enabled on whichever CPU the thread runs, but as running only on its own. So the
 * taps of one thread and event, which lie together, have one enabled time between them. */
static bool shares_enabled_time(const struct taps *taps, const struct tap *tap)
{
	return tap > taps->each.data && tap->tid != ANY_THREAD && tap->tid == tap[-1].tid &&
	       strcmp(tap_event(taps, tap)->name, tap_event(taps, tap - 1)->name) == 0;
}

struct tap_totals taps_read_totals(const struct taps *taps)
{
	struct tap_totals totals = {0};
	vec_foreach (tap, &taps->each) {
		struct {
			uint64_t count, enabled_ns, running_ns, lost;
		} values = {0};
		if (read(tap->fd, &values, sizeof values) < 0)
			continue;
		const struct event *event = tap_event(taps, tap);
		totals.lost += values.lost;
		totals.lost_tasks += event->role == ROLE_TASKS ? values.lost : 0;
		if (!event_is_hardware(event) || (tap->tid != ANY_THREAD && taps->target->cpus.len))
			continue;
		totals.running_ns += values.running_ns;
		totals.enabled_ns += shares_enabled_time(taps, tap) ? 0 : values.enabled_ns;
	}
	totals.running_ns = MIN(totals.running_ns, totals.enabled_ns);
	return totals;
}
