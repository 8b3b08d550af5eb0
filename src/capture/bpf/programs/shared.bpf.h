/* What all programs of a recording share: the settings, the rings, and which processes are wanted. */
#pragma once

#include "capture/bpf/programs/kernel.bpf.h"
#include "capture/bpf/protocol.h"

/* The helpers that read memory are offered only to programs that declare this. */
char LICENSE[] SEC("license") = "Dual MIT/GPL";

/*
 * The verifier follows a static function anew on each way to it, which takes up to a second at each start.
 * One that is global it checks once, for any arguments: so a pointer may be NULL, what it points to can hold
 * no pointers, and the result must be a number. A chain of calls has 512 bytes of stack, and older kernels
 * round each frame up to 32.
 */
#define VERIFIED_ONCE __noinline

const volatile struct wire_settings settings SEC(".rodata.shared");
const volatile __u32 writer SEC(".rodata.writer");
volatile struct wire_state state SEC(".data.shared");

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY_OF_MAPS);
	__type(key, __u32);
	__array(
		values, struct {
			__uint(type, BPF_MAP_TYPE_RINGBUF);
			__uint(max_entries, 4096);
		});
} rings SEC(".maps");

/* Apart from `state`, or its half megabyte of zeros would be part of every program's file. */
struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(map_flags, BPF_F_MMAPABLE);
	__uint(max_entries, WIRE_MEMBER_WORDS);
	__type(key, __u32);
	__type(value, __u64);
} members SEC(".maps");

const volatile bool never SEC(".rodata.never");

/* A program that can be preempted, as those of uprobes and tracepoints can, starts with this. From Linux 6.13
 * its stack belongs to the CPU, so the next thread to run it would overwrite that. A program with a tail call
 * keeps the thread's stack, even if it never makes the call. */
static __always_inline void keep_stack_of_thread(void *context)
{
	if (never)
		bpf_tail_call(context, NULL, 0);
}

/* The id as the recorder's namespace has it, or 0 if it cannot see the task. */
static __always_inline __u32 visible_id(struct pid *pid)
{
	struct upid *numbers = (void *)pid + bpf_core_field_offset(struct pid, numbers);
	for (__u32 level = 1, deepest = BPF_CORE_READ(pid, level); level <= MAX_PID_NS_LEVEL; level++) {
		struct upid *number = (void *)numbers + level * bpf_core_type_size(struct upid);
		if (level > deepest)
			break;
		if (BPF_CORE_READ(number, ns, ns.inum) == settings.pid_namespace)
			return BPF_CORE_READ(number, nr);
	}
	return 0;
}

static __always_inline __u32 visible_pid(struct task_struct *task)
{
	return settings.pid_namespace ? visible_id(BPF_CORE_READ(task, group_leader, thread_pid))
				      : BPF_CORE_READ(task, tgid);
}

static __always_inline __u32 visible_tid(struct task_struct *task)
{
	return settings.pid_namespace ? visible_id(BPF_CORE_READ(task, thread_pid))
				      : BPF_CORE_READ(task, pid);
}

/* The word with the process's bit, which is pid % 64. */
static __always_inline __u64 *member_word(__u32 pid)
{
	__u32 index = pid / 64;
	return bpf_map_lookup_elem(&members, &index);
}

/* Whether a process, by its visible_pid(), is recorded. For a cgroup it says so of all processes. */
static __always_inline bool is_wanted(__u32 pid)
{
	if (!settings.has_members)
		return true;
	const __u64 *word = member_word(pid);
	return word && *word >> pid % 64 & 1;
}

static __always_inline void *cpu_ring(void)
{
	__u32 cpu = bpf_get_smp_processor_id();
	return bpf_map_lookup_elem(&rings, &cpu);
}

/* Describes the present moment and thread, and gives its CPU's ring. */
static __always_inline void *find_origin(struct wire_origin *origin, __u16 kind)
{
	struct task_struct *task = (struct task_struct *)bpf_get_current_task();
	*origin = (struct wire_origin){bpf_ktime_get_ns(),
				       visible_pid(task),
				       visible_tid(task),
				       bpf_get_smp_processor_id(),
				       writer,
				       kind};
	return cpu_ring();
}

static __always_inline void count_lost(void)
{
	__sync_fetch_and_add(&state.lost, 1);
}

/* A wakeup costs the target an interrupt, so the reader mostly comes by its own clock. */
static __always_inline __u64 wakeup_flag(void *ring)
{
	return bpf_ringbuf_query(ring, BPF_RB_AVAIL_DATA) > settings.ring_bytes / 8 ? BPF_RB_FORCE_WAKEUP
										    : BPF_RB_NO_WAKEUP;
}

/* Writes a record without a stack, whose PAYLOAD_OWN is a copy of `size` bytes. The size is a constant. Its
 * pid and tid are 0 in the idle loop and in a thread that the recorder cannot see. */
static __always_inline bool try_emit_event(__u16 kind, const void *payload, __u32 size)
{
	struct wire_origin origin;
	void *ring = find_origin(&origin, kind);
	struct wire_event *event = ring ? bpf_ringbuf_reserve(ring, sizeof *event + size, 0) : NULL;
	if (!event)
		return false;
	*event = (struct wire_event){{WIRE_EVENT}, origin};
	__builtin_memcpy(event + 1, payload, size);
	bpf_ringbuf_submit(event, wakeup_flag(ring));
	return true;
}

/* The same, and counts it as lost if there is no room. */
static __always_inline void emit_event(__u16 kind, const void *payload, __u32 size)
{
	if (!try_emit_event(kind, payload, size))
		count_lost();
}
