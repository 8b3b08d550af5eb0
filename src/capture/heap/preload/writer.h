/* The library's side of the ring. Signals must be blocked while an entry is written. */
#pragma once

#include "capture/heap/preload/system.h"

/* NULL unless a recorder has one for this process. */
struct ring *writer_attach(char **environment);

/* An entry with `extra` bytes after it, and its position, which no other has and is never 0. NULL if there is
 * no room and the recorder does not make any; the loss is then counted. */
struct ring_entry *writer_reserve(struct ring *ring, enum heap_event_kind kind, size_t extra,
				  uint64_t *position);
void writer_commit(struct ring_entry *entry);
/* An event without a stack. */
void writer_send(struct ring *ring, struct heap_event event);

/* Asks the recorder to read the ring now, and sleeps for a moment. */
void writer_wait(struct ring *ring);
