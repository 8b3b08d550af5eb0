/*
 * How far a BPF ring has been read, in time. Reading stops at an entry that is still being written. If its
 * writer is a uprobe's program, that may be preempted, and then the finished entries of other threads wait
 * behind it. Zero-initialized has read nothing.
 */
#pragma once

#include <stdint.h>

struct ring_progress {
	int64_t complete_until;
	int64_t next_time;	/* it is complete until then */
	uint64_t next_position; /* once it has been read to here */
};

/* For a read that began at `now`, when `written` bytes had been reserved, and ended at `consumed`. Gives the
 * time before which all entries have been read. */
static inline int64_t ring_progress_update(struct ring_progress *progress, int64_t now, uint64_t written,
					   uint64_t consumed)
{
	if (consumed >= progress->next_position)
		*progress =
			(struct ring_progress){consumed >= written ? now : progress->next_time, now, written};
	return progress->complete_until;
}
