/*
 * Keeps the copying of large stacks to about a twentieth of the target's time, without bias.
 *
 * A stack of a size that allows one copy in n is kept with the probability 1/n, and weighs n. So every
 * function's expected cost is its true cost. Of each n such samples in a row, exactly one is drawn: then the
 * total is exact too, and no rhythm of the program can beat against the choice.
 */
#pragma once

#include "capture/bpf/programs/shared.bpf.h"

#define BYTES_PER_MS (128 << 10) /* what can be copied and read in a twentieth of a millisecond */
#define MOST_THINNING 128

struct draw {
	__u32 position, chosen;
};

struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, MOST_THINNING + 1);
	__type(key, __u32);
	__type(value, struct draw);
} draws SEC(".maps");

/* The n for a stack that is sampled every `interval_ns`. */
static __always_inline __u32 thinning_factor(__u64 stack_bytes, __u64 interval_ns)
{
	__u64 factor = 1 + stack_bytes * 1000000 / BYTES_PER_MS / (interval_ns + 1);
	return factor < MOST_THINNING ? factor : MOST_THINNING;
}

static __always_inline bool is_drawn(__u32 factor)
{
	struct draw *draw = factor > 1 ? bpf_map_lookup_elem(&draws, &factor) : NULL;
	if (!draw)
		return true;
	__u32 position = draw->position;
	if (!position)
		draw->chosen = bpf_get_prandom_u32() % factor;
	draw->position = (position + 1) % factor;
	return position == draw->chosen;
}
