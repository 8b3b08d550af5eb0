/*
 * Finds how much of a thread's memory is its stack. Asking the kernel for the mapping is the last resort: it
 * fails while the mappings are locked, and from an interrupt it costs the target a second interrupt.
 */
#pragma once

#include "capture/bpf/kernel.bpf.h"

#define RED_ZONE 128
#define MAIN_STACK_BYTES (64 << 20) /* the kernel maps nothing else within twice this of the main stack */
#define GO_STACK_BYTES (1 << 30)
#define THREAD_SLOTS 4096
#define MAPPING_LIFE_NS 100000000

/* In the kernel's signal frame: offsets from the ucontext, which is 64-byte aligned. */
#define UCONTEXT_SP 160
#define UCONTEXT_FPSTATE 224
#define UCONTEXT_TO_FPSTATE 448
#define SIGNAL_FRAME_BYTES (16 << 10)

/* How far to copy a stack whose top is unknown, such as a fiber's. The recorder raises it when too short. */
volatile __u64 reach = 256 << 10;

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

/* 0 if it cannot be read. */
static __always_inline __u64 user_word(__u64 address)
{
	__u64 word;
	bpf_probe_read_user(&word, sizeof word, (void *)address);
	return word;
}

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

/* Go keeps the running goroutine in r14, and its first two words are the bounds of its stack. */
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

static __always_inline struct extent find_extent(struct task_struct *task, __u64 sp, __u64 r14, __u64 now)
{
	struct extent extent = {.start = sp - RED_ZONE, .end = task->mm->start_stack + 16};
	if (extent.end - sp < MAIN_STACK_BYTES)
		return extent;
	if ((extent.end = goroutine_top(r14, sp)))
		return extent;
	/* glibc and musl put a thread's control block just above its stack. */
	__u64 control_block = task->thread.fsbase, limit = reach;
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

struct frame_search {
	__u64 top, sp;
};

/* The signal frame's size depends on the CPU, but it is known by its pointer to the state just above it. */
static long try_signal_frame(__u32 index, struct frame_search *search)
{
	__u64 context = search->top - UCONTEXT_TO_FPSTATE - 64 * (__u64)index;
	if (user_word(context + UCONTEXT_FPSTATE) != context + UCONTEXT_TO_FPSTATE)
		return 0;
	search->sp = user_word(context + UCONTEXT_SP);
	return 1;
}

/* The stack pointer of the code that a handler on the alternate stack interrupted, or 0. */
static __always_inline __u64 interrupted_sp(__u64 alternate_top)
{
	struct frame_search search = {.top = alternate_top & ~63ULL};
	bpf_loop(SIGNAL_FRAME_BYTES / 64, try_signal_frame, &search, 0);
	return search.sp;
}
