/*
 * A sample that lands while the kernel handles a uprobe finds the pc out of place: just past the breakpoint,
 * or in the page where the kernel steps through a copy of the probed instruction. This puts it back.
 */
#pragma once

#include "capture/bpf/programs/extent.bpf.h"

#define LONGEST_INSTRUCTION 16

/* Each slot serves an address and a thread, which hash to it apart. */
struct uprobe_slot {
	__u64 probed_address;
	__u64 last_address, last_sp; /* of the thread's latest hit */
};

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, THREAD_SLOTS);
	__type(key, __u32);
	__type(value, struct uprobe_slot);
} uprobe_slots SEC(".maps");

static __always_inline struct uprobe_slot *uprobe_slot(__u64 key)
{
	__u32 index = key % (THREAD_SLOTS - 3); /* a prime, as functions are aligned */
	return bpf_map_lookup_elem(&uprobe_slots, &index);
}

static __always_inline void note_uprobe_hit(const struct task_struct *task, const struct registers *user)
{
	struct uprobe_slot *of_address = uprobe_slot(user->ip), *of_thread = uprobe_slot(task->pid);
	if (!of_address || !of_thread)
		return;
	if (of_address->probed_address != user->ip) /* all threads read this line of the cache */
		of_address->probed_address = user->ip;
	of_thread->last_address = user->ip;
	of_thread->last_sp = user->sp;
}

static __always_inline __u64 pc_outside_uprobes(struct task_struct *task, const struct registers *user)
{
	struct uprobe_task *stepping = bpf_core_field_exists(task->utask) ? BPF_CORE_READ(task, utask) : NULL;
	__u64 pc = user->ip;
	if (!stepping)
		return pc;
	__u64 progress = pc - BPF_CORE_READ(stepping, xol_vaddr);
	if (progress < LONGEST_INSTRUCTION)
		return BPF_CORE_READ(stepping, vaddr) + progress;
	/* An x86 breakpoint takes one byte. So does a push, which has been done if the stack has grown since.
	 */
	const struct uprobe_slot *of_address = uprobe_slot(pc - 1), *of_thread = uprobe_slot(task->pid);
	if (!of_address || !of_thread || of_address->probed_address != pc - 1)
		return pc;
	bool has_pushed = of_thread->last_address == pc - 1 && of_thread->last_sp == user->sp + sizeof pc;
	return has_pushed ? pc : pc - 1;
}
