/*
 * Sampling per CPU interrupts other programs too, so it leaves out the CPUs that the target may not run on. A
 * CPU is added as soon as a record shows the target there, or a look at its threads finds that they may go
 * there.
 */
#pragma once

#include "capture/perf/open_events.h"
#include "capture/stream/recording.h"

struct affinity {
	const struct recording *recording;
	struct open_events *opened;
	int64_t next_look;
};

/* Once the target's threads are known, and before sampling is enabled. */
void affinity_init(struct affinity *affinity, const struct recording *recording, struct open_events *opened);
void affinity_note_record(const struct affinity *affinity, const struct record *record);
/* Call it often. It does nothing while no CPU is left out. */
void affinity_look(struct affinity *affinity);
