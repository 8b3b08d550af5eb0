/* Takes the perf events' records in order of time, and tells the resolver of those that belong in the
 * profile. */
#pragma once

#include "capture/perf/bystanders.h"
#include "capture/perf/open_events.h"
#include "capture/perf/waits.h"
#include "capture/stream/recording.h"

struct perf_handler {
	struct recording *recording;
	const struct open_events *opened;

	id_vec metrics;	     /* for each event; NO_ID until it is needed */
	uint32_t wall_clock; /* the event whose samples are the running part of wall time, or NO_ID */
	struct waits waits;
	struct bystanders bystanders;
	bool awaits_exec;	/* the command is still a copy of the recorder */
	VEC(bool) lacks_stacks; /* for each CPU: whether the latest stack for a tracepoint was lost */

	uint32_t cpu_event; /* the first whose samples stand for CPU time, or NO_ID */
	uint64_t cpu_samples, cpu_weight;
	uint64_t throttled_ns; /* for which the kernel stopped that event, having found the target running */
	struct map kernel_addresses;
	VEC(int64_t) throttled_since; /* for each CPU, or 0 */
	uint64_t announced_losses;    /* records that found their ring full, which totals.h divides into: */
	uint64_t lost_samples, lost_records;
	uint64_t skipped_hits; /* that the profile's counter has so far */
};

/* Makes the metrics. Borrows both. */
void perf_handler_init(struct perf_handler *handler, struct recording *recording,
		       const struct open_events *opened);
void perf_handler_deinit(struct perf_handler *handler);
/* Its children from now on become members by themselves. */
void perf_handler_add_member(struct perf_handler *handler, int32_t pid);
/* Leaves `*record` NULL if it keeps it. */
void perf_handler_take(struct perf_handler *handler, struct record **record);

static inline bool perf_handler_has_waits(const struct perf_handler *handler)
{
	return handler->wall_clock != NO_ID;
}
