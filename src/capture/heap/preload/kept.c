#include "capture/heap/preload/kept.h"

#include <sys/mman.h>

enum { CHUNK_BYTES = 16 << 10, LONGEST_UNLOCKED_WALK = 256 };

struct kept_table kept;

/* That also frees the locks that other threads held, and needs no handler that a raw clone() would skip. */
void kept_init(void)
{
	SYSTEM(madvise, &kept, sizeof kept, MADV_WIPEONFORK);
}

/* The buckets of one word of the filter have one stripe. */
static struct kept_stripe *stripe_of(uint32_t bucket)
{
	return &kept.stripes[bucket / 64 % KEPT_STRIPES];
}

static struct kept_stripe *lock_stripe(uint32_t bucket)
{
	struct kept_stripe *stripe = stripe_of(bucket);
	while (__atomic_fetch_or(&stripe->version, 1, __ATOMIC_ACQ_REL) & 1)
		SYSTEM(sched_yield);
	__atomic_thread_fence(__ATOMIC_RELEASE);
	return stripe;
}

static void unlock_stripe(struct kept_stripe *stripe, uint32_t bucket)
{
	uint64_t *word = &kept.filter[bucket / 64], bit = UINT64_C(1) << bucket % 64;
	__atomic_store_n(word, kept.buckets[bucket] ? *word | bit : *word & ~bit, __ATOMIC_RELAXED);
	__atomic_fetch_add(&stripe->version, 1, __ATOMIC_RELEASE);
}

/* Blocks are never unmapped, so a walk that races with a change is only wrong, and the version shows that. */
bool kept_likely_has(const void *address)
{
	uint32_t bucket = kept_bucket(address), *version = &stripe_of(bucket)->version;
	uint32_t before = __atomic_load_n(version, __ATOMIC_ACQUIRE);
	const struct kept_block *block = __atomic_load_n(&kept.buckets[bucket], __ATOMIC_ACQUIRE);
	for (int steps = 0; block; block = __atomic_load_n(&block->next, __ATOMIC_ACQUIRE))
		if (__atomic_load_n(&block->address, __ATOMIC_ACQUIRE) == address ||
		    ++steps > LONGEST_UNLOCKED_WALK)
			return true;
	return before & 1 || __atomic_load_n(version, __ATOMIC_ACQUIRE) != before;
}

static void add_chunk(struct kept_stripe *stripe)
{
	long address =
		SYSTEM(mmap, NULL, CHUNK_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (system_failed(address))
		return;
	struct kept_block *blocks = stripe->unused = (struct kept_block *)address;
	for (size_t i = 1; i < CHUNK_BYTES / sizeof *blocks; i++)
		blocks[i - 1].next = &blocks[i];
}

bool kept_add(const void *address, uint64_t id)
{
	uint32_t bucket = kept_bucket(address);
	struct kept_stripe *stripe = lock_stripe(bucket);
	if (!stripe->unused)
		add_chunk(stripe);
	struct kept_block *block = stripe->unused;
	if (block) {
		stripe->unused = block->next;
		*block = (struct kept_block){kept.buckets[bucket], address, id};
		__atomic_store_n(&kept.buckets[bucket], block, __ATOMIC_RELEASE);
	}
	unlock_stripe(stripe, bucket);
	return block != NULL;
}

uint64_t kept_remove(const void *address)
{
	uint32_t bucket = kept_bucket(address);
	struct kept_stripe *stripe = lock_stripe(bucket);
	struct kept_block **link = &kept.buckets[bucket];
	while (*link && (*link)->address != address)
		link = &(*link)->next;
	struct kept_block *block = *link;
	uint64_t id = block ? block->id : 0;
	if (block) {
		*link = block->next;
		block->next = stripe->unused;
		stripe->unused = block;
	}
	unlock_stripe(stripe, bucket);
	return id;
}
