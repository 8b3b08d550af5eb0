/*
 * Keeps the kernel's rings empty from threads of its own, whatever the resolver is busy with, and fills a
 * queue: all rings merged in order of time, within a budget of memory.
 *
 * A record is written before anything that depends on it can happen. So once all rings have been read, the
 * records from before the reading began are in their final order; later ones wait for the next round. Where a
 * ring cannot be read to its end yet, the records of all rings wait for it.
 */
#pragma once

#include "capture/stream/source.h"

struct drain;

/* Borrows the recording, and the sources, which nobody else may read from meanwhile. */
struct error *drain_create(const struct recording *recording, const source_vec *sources,
			   struct drain **result);
void drain_destroy(struct drain *drain);

/* Becomes readable when there are records, and stays so until drain_next() has run out. */
int drain_fd(const struct drain *drain);
/* Hands over the next record, or gives NULL. */
struct record *drain_next(struct drain *drain);
/* Frees a record, or NULL, on the thread that made it: free() here would take that thread's lock in malloc.
 */
void drain_give_back(struct drain *drain, struct record *record);
/* The time up to which drain_next() has given all records. */
int64_t drain_reached(const struct drain *drain);
/* Makes the records come sooner for a while, so that more stacks can be joined. */
void drain_hurry(struct drain *drain);
/* Queues all that has happened until now, and gives that time as the kernel stamps it. */
int64_t drain_catch_up(struct drain *drain);

struct drain_losses {
	uint64_t samples, others;
};

/* The records for which the budget had no room. */
struct drain_losses drain_dropped(const struct drain *drain);
