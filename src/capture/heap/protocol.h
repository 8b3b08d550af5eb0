/* What a program's allocator did, as both the preloaded library and the BPF program report it. */
#pragma once

#include <linux/types.h>

enum heap_event_kind {
	HEAP_ALLOCATE, /* a sampled block. It comes with a stack, as the next two do */
	HEAP_MAP,      /* anonymous memory, which is never passed over */
	HEAP_REMAP,    /* the same, if `old_id` was such memory */
	HEAP_FREE,
	HEAP_UNMAP,
	HEAP_HELLO,	 /* the library sees this program's allocator */
	HEAP_FREES_LOST, /* any block until now may have been freed unseen */
};

struct heap_event {
	__u32 kind;
	__u32 hides_small_objects; /* for HEAP_HELLO: it is a Python with its own allocator for those */
	/* A mapping's address. A block has a number instead, which rises with time and is never used again,
	 * so no race between threads can confuse two blocks. */
	__u64 id;
	__u64 size;
	union {
		struct {
			__u64 chances, out_of; /* that the block was sampled */
		};
		struct {
			__u64 old_id, old_size;
		};
	};
};

/*
 * Unless the user sets the interval, it starts small, so that a modest program's figures are close, and
 * doubles each time that a fixed amount of work has gone into samples, so that a busy one's cost is bounded.
 * Every block then counts as at least LEAST_COUNTED_BYTES, or small ones would be too rare to count well.
 */
#define FIRST_INTERVAL (2 << 10)
#define INTERVAL_DOUBLINGS 8
#define WORK_PER_DOUBLING 16384
#define LEAST_COUNTED_BYTES 256

static inline __u64 heap_sample_work(__u64 stack_bytes)
{
	return 1 + stack_bytes / (4 << 10);
}

static inline __u64 heap_default_interval(__u64 work)
{
	__u64 doublings = work / WORK_PER_DOUBLING;
	return (__u64)FIRST_INTERVAL << (doublings < INTERVAL_DOUBLINGS ? doublings : INTERVAL_DOUBLINGS);
}
