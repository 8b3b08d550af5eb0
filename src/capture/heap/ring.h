/* The recorder's side of the ring that the preloaded library writes to. */
#pragma once

#include <sys/types.h>

#include "capture/stream/recording.h"

struct heap_ring;

/* Only `owner` can attach it. It starts paused. `interval` is 0 for the default. */
struct error *heap_ring_create(uid_t owner, uint64_t interval, int64_t clock_offset,
			       struct heap_ring **result);
/* Programs that still run stop sampling. */
void heap_ring_destroy(struct heap_ring *ring);

/* Appends the "NAME=VALUE\0" by which the library finds it. */
void heap_ring_add_variable(const struct heap_ring *ring, struct strbuf *environment);
void heap_ring_set_paused(struct heap_ring *ring, bool paused);

/* Becomes readable when the ring is filling up. */
int heap_ring_fd(const struct heap_ring *ring);
/* Each record's PAYLOAD_OWN is a struct heap_event. For one thread at a time. */
void heap_ring_read(struct heap_ring *ring, struct record_batch *batch);
uint64_t heap_ring_lost(const struct heap_ring *ring);

/* A program may be waiting to hear that its block has been unwound, and then for its struct python_layout. */
void heap_ring_acknowledge(struct heap_ring *ring, uint64_t id);
void heap_ring_offer_python(struct heap_ring *ring, struct str bytes);
