/* Takes the perf events' records in order of time, and tells the resolver of those that belong in the
 * profile. */
#pragma once

#include "capture/perf/open_events.h"
#include "capture/perf/waits.h"
#include "capture/stream/recording.h"

struct perf_handler {
	struct recording *recording;
	const struct open_events *opened;

	id_vec metrics;	     /* for each event */
	uint32_t wall_clock; /* the event whose samples are the running part of wall time, or NO_ID */
	struct waits waits;

	uint64_t lost;		   /* to full rings, as the kernel has announced so far */
	uint64_t lost_by_hardware; /* precise samples that never came as far as a ring */
};

/* Makes the metrics. Borrows both. */
void perf_handler_init(struct perf_handler *handler, struct recording *recording,
		       const struct open_events *opened);
void perf_handler_deinit(struct perf_handler *handler);
/* Leaves `*record` NULL if it keeps it. */
void perf_handler_take(struct perf_handler *handler, struct record **record);

static inline bool perf_handler_has_waits(const struct perf_handler *handler)
{
	return handler->wall_clock != NO_ID;
}
