/*
 * With more hardware events than counters, the kernel lets them take turns. The samples between two flushes
 * are scaled by how long their event was enabled in that span, over how long it had a counter.
 */
#pragma once

#include "capture/perf/handler.h"

struct event_times {
	uint64_t enabled_ns, running_ns;
};

/* Zero-initialized has scaled nothing yet. */
struct multiplexing {
	VEC(struct event_times)
	scaled; /* for each metric: the times up to which its samples have been scaled */
};

void multiplexing_deinit(struct multiplexing *multiplexing);
/* For just before the resolver is flushed. It also sets the profile's counters of those times. */
void multiplexing_scale(struct multiplexing *multiplexing, const struct perf_handler *handler);
/* Warns of each event that has been scaled. */
void multiplexing_warn(const struct multiplexing *multiplexing, struct builder *builder);
