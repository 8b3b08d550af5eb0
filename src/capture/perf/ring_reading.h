/*
 * Empties the perf rings in two steps. The first copies records out, without the unfilled part of a stack's
 * copy. Any number of threads may do that at once, and one that is preempted in it holds up no other: each
 * copies from the ring's tail, offers its copy if the tail has not moved meanwhile, and only then moves the
 * tail. The second step, for one thread at a time, passes each record on, once.
 */
#pragma once

#include "capture/perf/rings.h"
#include "capture/perf/scratch.h"

/* The filled part of a sample's stack, if the copy is the record's last field; else a NULL pointer. Any
 * thread calls it, and the record may be garbage. */
typedef struct str find_stack_function(const void *context, const struct perf_record *record);

struct ring_reader {
	struct rings *rings;
	find_stack_function *find_stack;
	const void *context;
	struct scratch scratch; /* for the copies */
};

void ring_reader_init(struct ring_reader *reader, struct rings *rings, find_stack_function *find_stack,
		      const void *context);
void ring_reader_deinit(struct ring_reader *reader);
/* The first step, for the rings that are filling up. */
void ring_reader_rescue(struct ring_reader *reader);
/* Both steps, for all that the rings hold. A record's bytes last only during the call. */
void ring_reader_read(struct ring_reader *reader,
		      void (*take)(void *context, const struct perf_record *record), void *context);
