/*
 * Finds how much of a thread's memory is its stack. Asking the kernel for the mapping is the last resort: it
 * fails while the mappings are locked, and from an interrupt it costs the target a second interrupt.
 */
#pragma once

#include "capture/bpf/programs/shared.bpf.h"

#define MAIN_STACK_BYTES (64 << 20) /* the kernel maps nothing else within twice this of the main stack */
#define GO_STACK_BYTES (1 << 30)
#define THREAD_SLOTS 4096
#define MAPPING_LIFE_NS 100000000

struct extent {
	__u64 start, end;
	bool is_guess;
};

struct known_mapping {
	__u64 start, end, expires;
	__u32 tid;
};

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, THREAD_SLOTS);
	__type(key, __u32);
	__type(value, struct known_mapping);
} known_mappings SEC(".maps");

static long note_mapping(struct task_struct *task, struct vm_area_struct *mapping, struct extent *found)
{
	found->start = mapping->vm_start;
	found->end = mapping->vm_end;
	return 0;
}

/* 0 if it is unknown. */
static __always_inline __u64 mapping_end(struct task_struct *task, __u64 sp, __u64 now)
{
	__u32 tid = task->pid, slot = tid % THREAD_SLOTS;
	struct known_mapping *known = bpf_map_lookup_elem(&known_mappings, &slot);
	if (!known)
		return 0;
	__u64 end = known->tid == tid && sp >= known->start && sp < known->end ? known->end : 0;
	struct extent found = {0};
	if ((end && now < known->expires) || bpf_find_vma(task, sp, note_mapping, &found, 0) != 0)
		return end;
	*known = (struct known_mapping){found.start, found.end, now + MAPPING_LIFE_NS, tid};
	return found.end;
}

/* Go keeps the running goroutine in a register, and its first two words are the bounds of its stack. */
static __always_inline __u64 goroutine_top(__u64 goroutine, __u64 sp)
{
	__u64 bounds[2];
	if (goroutine < 4096 || bpf_probe_read_user(bounds, sizeof bounds, (void *)goroutine) != 0)
		return 0;
	__u64 size = bounds[1] - bounds[0];
	bool plausible =
		size >= 2048 && size <= GO_STACK_BYTES && !(size & (size - 1)) && !(bounds[0] % 2048);
	return plausible && sp - bounds[0] < size ? bounds[1] : 0;
}

static __always_inline struct extent find_extent(struct task_struct *task, __u64 sp, __u64 goroutine,
						 __u64 now)
{
	struct extent extent = {.start = sp - RED_ZONE, .end = task->mm->start_stack + 16};
	if (extent.end - sp < MAIN_STACK_BYTES)
		return extent;
	if ((extent.end = goroutine_top(goroutine, sp)))
		return extent;
	/* glibc and musl put a thread's control block just above its stack. */
	__u64 control_block = thread_pointer(&task->thread), limit = state.reach;
	extent.end = control_block;
	if (control_block - sp <= limit)
		return extent;
	__u64 end = mapping_end(task, sp, now);
	if (task->pid != task->tgid && sp < control_block &&
	    (end ? control_block < end : control_block - sp < MAIN_STACK_BYTES / 8))
		return extent;
	extent.is_guess = !end || end - sp > limit;
	extent.end = extent.is_guess ? sp + limit : end;
	return extent;
}
