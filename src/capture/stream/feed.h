/* Takes the records in order of time, and tells the resolver of those that belong in the profile. */
#pragma once

#include "capture/perf/taps.h"
#include "capture/stream/waits.h"

struct feed {
	struct builder *builder;
	struct resolver *resolver;
	const struct taps *taps;
	struct bpf_engine *bpf;

	id_vec metrics;	     /* for each event */
	uint32_t wall_clock; /* the event whose samples are the running part of wall time, or NO_ID */
	struct waits waits;
	struct threads threads;

	bool has_members;   /* the taps see all processes, but only these and their children are wanted */
	struct map members; /* pid -> whether it is one */

	uint64_t missed_joins;
	uint64_t lost;		   /* to full rings, as the kernel has announced so far */
	uint64_t lost_by_hardware; /* precise samples that never came as far as a ring */
};

/* Makes the metrics. Borrows all it is given; `bpf` may be NULL. */
void feed_init(struct feed *feed, struct builder *builder, struct resolver *resolver, const struct taps *taps,
	       struct bpf_engine *bpf);
void feed_deinit(struct feed *feed);
/* Does nothing unless the feed has members. */
void feed_set_member(struct feed *feed, int32_t pid, bool is_member);
/* Takes the record over. */
void feed_record(struct feed *feed, struct record *record);

static inline bool feed_has_waits(const struct feed *feed)
{
	return feed->wall_clock != NO_ID;
}
