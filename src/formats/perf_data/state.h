/* What the parts of a replay share. */
#pragma once

#include "formats/format.h"
#include "formats/perf_data/header.h"

/* The user part of call chains that the kernel put off until the thread returned to user code. */
enum { RECORD_CALLCHAIN_DEFERRED = 22 };

/* A sample that waits for such a record. */
struct deferred_sample {
	struct raw_sample sample;
	u64_vec kernel;
	uint64_t cookie;
};

/* Set the first three fields; the rest starts as zero. */
struct replay {
	struct perf_header *header;
	struct builder *builder;
	const struct source *source;

	struct resolver *resolver;
	struct perf_chain chain;
	VEC(struct deferred_sample) deferred;
	struct map counter_ids;
	struct map counter_index; /* by the number of the id and the thread, into `counts` */
	u64_vec counts;		  /* the last value of each counter that samples read */
	uint64_t samples, cut_by_copy, unreadable;
	uint64_t lost_in_rings, lost_by_summary;
};
