/* The addresses of the sampled blocks that are not freed yet. A forked child starts with none. */
#pragma once

#include "capture/heap/preload/system.h"

enum { KEPT_BUCKETS = 1 << 18, KEPT_STRIPES = 256 };

struct kept_block {
	struct kept_block *next;
	const void *address;
	uint64_t id;
};

/* A hash table. Every free() asks its filter, which is small enough to stay in the cache. */
extern struct kept_table {
	_Alignas(LARGEST_PAGE) uint64_t filter[KEPT_BUCKETS / 64]; /* a bit for each bucket that is in use */
	struct kept_stripe {
		_Alignas(64) uint32_t version; /* odd while a thread changes the stripe's buckets */
		struct kept_block *unused;
	} stripes[KEPT_STRIPES];
	struct kept_block *buckets[KEPT_BUCKETS];
} kept __attribute__((visibility("hidden")));

static inline uint32_t kept_bucket(const void *address)
{
	return (uint32_t)(((uintptr_t)address * 0x9e3779b97f4a7c15) >> 46) % KEPT_BUCKETS;
}

static inline bool kept_may_have(const void *address)
{
	uint32_t bucket = kept_bucket(address);
	return __atomic_load_n(&kept.filter[bucket / 64], __ATOMIC_RELAXED) >> bucket % 64 & 1;
}

void kept_init(void);
/* Without a lock or a system call. False means that it is certainly not there. */
bool kept_likely_has(const void *address);

/* Signals must be blocked for these two. An id is never 0. */

/* False if there is no memory for it. */
bool kept_add(const void *address, uint64_t id);
/* Gives its id, or 0. */
uint64_t kept_remove(const void *address);
