/* From blocks whose fate is known to the profile's samples, as profile/heap.h describes them. */
#pragma once

#include "capture/heap/blocks.h"
#include "resolve/resolver.h"

enum lifetime { LIFETIME_SHORT, LIFETIME_LONG, LIFETIME_LEAKED, LIFETIME_UNKNOWN, LIFETIME_COUNT };

struct heap_samples {
	struct builder *builder;
	struct resolver *resolver;
	uint32_t alloc_bytes, alloc_count, live_bytes, peak_bytes;		 /* metrics */
	uint32_t size_name, size_unit, lifetime_name, lifetimes[LIFETIME_COUNT]; /* strings */
	VEC(uint8_t) verdicts; /* for each function, once it is known: whether it is part of an allocator */
};

void heap_samples_init(struct heap_samples *samples, struct builder *builder, struct resolver *resolver);
void heap_samples_deinit(struct heap_samples *samples);

/* Both empty the list. */
void heap_samples_add_ended(struct heap_samples *samples, ended_vec *blocks);
void heap_samples_add_peak(struct heap_samples *samples, ended_vec *blocks);
