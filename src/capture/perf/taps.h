/*
 * The open perf events. A tap is one event on one CPU, for one thread and all that it starts, or for all that
 * runs on the CPU. Taps open disabled, and write to their CPU's ring.
 */
#pragma once

#include "capture/bpf/engine.h"
#include "capture/events/events.h"
#include "capture/perf/rings.h"
#include "capture/target/target.h"

#define ANY_THREAD (-1)

struct tap {
	int fd;
	int32_t tid;
	uint32_t cpu, event;
};

struct taps {
	/* Borrowed, and set before taps_open(). */
	const event_vec *events;
	const struct rings *rings;
	const struct target *target;
	const struct bpf_engine *bpf; /* may be NULL */

	VEC(struct tap) each;
	struct map by_id;
	bool may_overlap; /* a thread may have both taps of its own and inherited ones */
};

void taps_deinit(struct taps *taps);

/* For a command that has not called exec yet. Its samples start there, unless `delayed`. */
struct error *taps_open_command(struct taps *taps, int32_t pid, bool delayed);
/* For each thread of the target's processes. */
struct error *taps_open_threads(struct taps *taps);
/* For all that runs, or for the target's cgroup. */
struct error *taps_open_cpus(struct taps *taps);

void taps_enable_tasks(const struct taps *taps);
void taps_set_sampling(const struct taps *taps, bool enabled);

/* The tap behind a record's event id, or NULL. */
const struct tap *taps_find(const struct taps *taps, uint64_t event_id);

static inline const struct event *tap_event(const struct taps *taps, const struct tap *tap)
{
	return &taps->events->data[tap->event];
}

struct tap_totals {
	uint64_t lost, lost_tasks;	 /* records that found their ring full; 0 before Linux 6.0 */
	uint64_t enabled_ns, running_ns; /* of hardware events, which may have to share counters */
};

struct tap_totals taps_read_totals(const struct taps *taps);
