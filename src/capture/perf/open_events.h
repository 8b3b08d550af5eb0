/*
 * The open perf events. Each is one event on one CPU, for one thread and all that it starts, or for all that
 * runs on the CPU. They open disabled, and write to their CPU's ring.
 */
#pragma once

#include "capture/bpf/engine.h"
#include "capture/events/events.h"
#include "capture/perf/rings.h"
#include "capture/target/target.h"

#define ANY_THREAD (-1)

struct open_event {
	int fd;
	int32_t tid;
	uint32_t cpu, event;
};

struct open_events {
	/* Borrowed, and set before any is opened. */
	const event_vec *events;
	const struct rings *rings;
	const struct target *target;
	const struct bpf_engine *bpf; /* may be NULL */

	VEC(struct open_event) each;
	struct map by_id;
	bool may_overlap; /* a thread may have both events of its own and inherited ones */
};

void open_events_deinit(struct open_events *opened);

/* For a command that has not called exec yet. Its samples start there, unless `delayed`. */
struct error *open_events_for_command(struct open_events *opened, int32_t pid, bool delayed);
/* For each thread of the target's processes. */
struct error *open_events_for_threads(struct open_events *opened);
/* For all that runs, or for the target's cgroup. */
struct error *open_events_for_cpus(struct open_events *opened);

void open_events_enable_tasks(const struct open_events *opened);
void open_events_set_sampling(const struct open_events *opened, bool enabled);

/* The one behind a record's event id, or NULL. */
const struct open_event *open_events_find(const struct open_events *opened, uint64_t event_id);

static inline const struct event *event_of(const struct open_events *opened, const struct open_event *one)
{
	return &opened->events->data[one->event];
}

struct event_totals {
	uint64_t lost, lost_tasks;	 /* records that found their ring full; 0 before Linux 6.0 */
	uint64_t enabled_ns, running_ns; /* of hardware events, which may have to share counters */
};

struct event_totals open_events_read_totals(const struct open_events *opened);
