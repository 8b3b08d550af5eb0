/*
 * What the wrappers report to. Each thread counts down the bytes to its next sample, from a distance that is
 * drawn from an exponential distribution. So a block of any size is sampled with the probability
 * 1 - exp(-size / interval), whatever came before it, and most calls cost a subtraction or one look at a bit.
 */
#pragma once

#include "capture/heap/preload/kept.h"

extern PER_THREAD int64_t bytes_to_sample __attribute__((visibility("hidden")));
extern size_t least_counted __attribute__((visibility("hidden")));

#define CALLER __builtin_return_address(0)

void sample_block(void *block, size_t size, const void *caller);

/* Gives the block back, which may be NULL. */
static inline void *note_allocation(void *block, size_t size, const void *caller)
{
	if (block &&
	    __builtin_expect((bytes_to_sample -= (int64_t)(size > least_counted ? size : least_counted)) <= 0,
			     0))
		sample_block(block, size, caller);
	return block;
}

void free_kept_block(const void *block);
uint64_t forget_kept_block(const void *block);

/* It must come before the allocator has the block back. */
static inline void note_free(const void *block)
{
	if (__builtin_expect(kept_may_have(block), 0))
		free_kept_block(block);
}

/* The same in two steps, around a realloc(), which leaves the old block alone if it fails. The first gives
 * the block's id if it was sampled, and otherwise 0, which needs no second step. */
static inline uint64_t forget_block(const void *block)
{
	return __builtin_expect(kept_may_have(block), 0) ? forget_kept_block(block) : 0;
}

void settle_old_block(const void *block, uint64_t id, bool is_freed);

/* HEAP_MAP, HEAP_REMAP or HEAP_UNMAP. */
void note_mapping(struct heap_event event, const void *caller);
