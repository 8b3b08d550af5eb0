/*
 * How a heap profile is kept. Each sampled allocation has a sample of the first two metrics, and of the other
 * two if they apply to it, all with the time of the allocation. One that was freed also has a row in the
 * profile's `freed_blocks`, from which the heap at any moment follows.
 */
#pragma once

#include "profile/profile.h"

#define METRIC_ALLOC_BYTES "alloc-bytes"
#define METRIC_ALLOC_COUNT "alloc-count"
#define METRIC_LIVE_BYTES "live-bytes" /* never freed */
#define METRIC_PEAK_BYTES "peak-bytes" /* live when the heap was largest */
#define UNIT_BYTES "bytes"
#define UNIT_ALLOCATIONS "allocations"
/* Of the name of the library that records allocations from within the target. */
#define HEAP_LIBRARY_PREFIX "libcairn_heap-"

#define LABEL_SIZE "size"
#define LABEL_LIFETIME "lifetime"

/* The sample of `metric` that the block would have had, had it never been freed. */
static inline struct sample freed_block_sample(const struct freed_block *block, uint32_t metric)
{
	return (struct sample){.time = block->start,
			       .weight = block->bytes,
			       .stack = block->stack,
			       .thread = block->thread,
			       .labels = block->labels,
			       .metric = metric,
			       .cpu = NO_CPU,
			       .end = block->stack_end,
			       .count = 1};
}

/* Makes the live bytes those of the moment `time`. The blocks that were freed later become samples, and are
 * left with no bytes. */
void profile_stop_heap_at(struct profile *profile, int64_t time);
