/*
 * Empties the perf rings in two steps. The first copies records out, without the unfilled part of a stack's
 * copy. Any number of threads may do that at once, and one that is preempted in it holds up no other: each
 * copies from the ring's tail, offers its copy if the tail has not moved meanwhile, and only then moves the
 * tail. The second step, for one thread at a time, passes each record on, once.
 */
#pragma once

#include "capture/perf/rings/rings.h"
#include "capture/perf/rings/scratch.h"

/* False for a record to drop. Sets `stack` to the filled part of a sample's copy of its stack, if it has one,
 * which must be its last field. Any thread calls it, and the record may be garbage. */
typedef bool inspect_function(const void *context, const struct perf_record *record, struct str *stack);

struct ring_reader {
	struct rings *rings;
	inspect_function *inspect;
	const void *context;
	struct scratch scratch; /* for the copies */
	bool was_full;		/* atomic */
};

void ring_reader_init(struct ring_reader *reader, struct rings *rings, inspect_function *inspect,
		      const void *context);
void ring_reader_deinit(struct ring_reader *reader);
/* The first step, for the rings that are filling up. */
void ring_reader_rescue(struct ring_reader *reader);
/* Both steps, for all that the rings hold. A record's bytes last only during the call. */
void ring_reader_read(struct ring_reader *reader,
		      void (*take)(void *context, const struct perf_record *record), void *context);
/* Whether, since the last call, a ring has been so full that a record of a task may not have fitted. The
 * kernel itself tells of a loss only with the ring's next record, which may never come. */
bool ring_reader_was_full(struct ring_reader *reader);
