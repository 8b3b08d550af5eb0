/*
 * Statistics of a trace's calls under a view, for any grouping of them: by function, by node of a call
 * tree, per thread or merged. Each group's figures come from all its calls at once, never from merging
 * partial results, so they are exact and the same however the view was reached. Times are nanoseconds.
 */
#pragma once

#include "analysis/calls/call_walk.h"
#include "analysis/calls/time_stats.h"

struct call_stats {
	uint64_t calls;
	struct time_stats duration, self; /* zeros if there are no calls */
	bool inexact_count;		  /* the tracer lost events, so there may have been more calls */
};

static inline bool call_stats_are_inexact(const struct call_stats *stats)
{
	return stats->inexact_count || stats->duration.inexact || stats->self.inexact;
}

/* Whether this is a view of a trace whose entries and exits did not all pair up. */
bool view_may_be_inexact(const struct view *view);

/* One for each group. The caller frees them. Takes 8 bytes for each call while it works. */
NEVER_NULL struct call_stats *call_stats_create(const struct view *view,
						const struct call_grouping *grouping);
/* Likewise, with a group below `count`, or NO_ID, for each of the view's tallies. */
NEVER_NULL struct call_stats *call_stats_by_tally(const struct view *view, const uint32_t *group_of_tally,
						  size_t count);

#define HISTOGRAM_BUCKETS 58
#define SLOWEST_CALLS 10

/* A closer look at some calls. */
struct call_spread {
	uint64_t histogram[HISTOGRAM_BUCKETS];	  /* by duration */
	size_t first_bucket, end_bucket;	  /* the buckets outside these are empty */
	struct shown_call slowest[SLOWEST_CALLS]; /* slowest first, and among equals the earliest */
	size_t slowest_count;
};

/* Of the calls in any of the groups. */
void call_spread_init(struct call_spread *spread, const struct view *view,
		      const struct call_grouping *grouping);
/* The least duration in a bucket, or for HISTOGRAM_BUCKETS the end of the last: 0, 1, 2, 5, 10, 20... */
uint64_t histogram_bucket_start(size_t bucket);
