/*
 * Passes records from one thread to another, in order. It has no lock: among thousands of the target's
 * threads, one that is preempted while it holds a lock does not run again for seconds. Zero-initialized is
 * empty.
 */
#pragma once

#include "capture/stream/record.h"

struct record_queue {
	struct record *newest; /* atomic; each leads to the one before it */
};

/* True if the queue was empty. */
static inline bool record_queue_push(struct record_queue *queue, struct record *record)
{
	struct record *before = __atomic_load_n(&queue->newest, __ATOMIC_RELAXED);
	do
		record->next = before;
	while (!__atomic_compare_exchange_n(&queue->newest, &before, record, true, __ATOMIC_RELEASE,
					    __ATOMIC_RELAXED));
	return !before;
}

/* Empties it, and gives the oldest record, which leads to the others. */
static inline struct record *record_queue_take(struct record_queue *queue)
{
	struct record *newest = __atomic_exchange_n(&queue->newest, NULL, __ATOMIC_ACQUIRE), *oldest = NULL;
	while (newest) {
		struct record *record = newest;
		newest = record->next;
		record->next = oldest;
		oldest = record;
	}
	return oldest;
}
