/*
 * The open perf events. Each is one event on one CPU, for one thread and all that it starts, or for all that
 * runs on the CPU. They open disabled, and write to their CPU's ring.
 */
#pragma once

#include <sched.h>

#include "capture/bpf/engine.h"
#include "capture/events/event.h"
#include "capture/perf/rings/rings.h"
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
	const struct rings *rings, *task_rings; /* may be the same */
	const struct target *target;
	const struct bpf_engine *bpf; /* may be NULL */

	VEC(struct open_event) each;
	struct map by_id;
	cpu_set_t left_out_cpus; /* where the per-CPU samples stay off: see affinity.h */
	bool is_sampling;
	bool may_overlap; /* a thread may have both events of its own and inherited ones */
};

void open_events_deinit(struct open_events *opened);

/* Opens them all. `command` has not called exec yet, and its per-task samples start there unless `delayed`.
 */
struct error *open_events_open(struct open_events *opened, int32_t command, bool delayed);

/* Starts the records of mappings and processes, but for those that a command's exec starts. */
void open_events_enable_tasks(const struct open_events *opened);
void open_events_set_sampling(struct open_events *opened, bool enabled, bool per_cpu_only);
void open_events_admit_cpu(struct open_events *opened, uint32_t cpu);
bool open_event_samples_whole_cpu(const struct open_events *opened, const struct open_event *one);

/* The one behind a record's event id, or NULL. */
const struct open_event *open_events_find(const struct open_events *opened, uint64_t event_id);

static inline const struct event *event_of(const struct open_events *opened, const struct open_event *one)
{
	return &opened->events->data[one->event];
}

/* What the kernel has counted so far. All zeros if it cannot be read. */
struct event_reading {
	uint64_t count, enabled_ns, running_ns;
	uint64_t lost; /* 0 before Linux 6.0 */
};

struct event_reading open_event_read(const struct open_event *one);
