/*
 * Writes a sample of the running thread, with its whole stack, from any kind of BPF program:
 *
 *	struct sample sample;
 *	if (state.paused || !is_wanted(...) || !sample_init(&sample, WIRE_KIND_OWN) || !sample_begin(&sample))
 *		return 0;
 *	sample_add_payload(&sample, PAYLOAD_OWN, &mine, sizeof mine);
 *	sample_submit(&sample, context, true);
 *
 * User space loads such a program with bpf_engine_load().
 */
#pragma once

#include "capture/bpf/programs/runtimes/own_stacks.bpf.h"
#include "capture/bpf/programs/uprobe.bpf.h"
#include "capture/bpf/python/frames.bpf.h"

struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, __u64);
} sequences SEC(".maps");

struct sample {
	struct wire_origin origin;
	void *ring;
	struct task_struct *task;
	const struct registers *registers; /* the user's */
	enum wire_user user;
	struct extent alternate, stack;
	const struct thread_runtime *runtime; /* NULL unless it has stacks of its own */
	bool is_on_own_stack;
	bool is_costly;	     /* as in struct snapshot */
	bool is_urgent;	     /* it wakes the reader */
	bool is_dispensable; /* no total depends on it, so it does not count as a lost sample */

	struct wire_header *header; /* from sample_begin() on */
	struct pieces pieces;
};

static __always_inline void find_user_stack(struct sample *sample)
{
	struct task_struct *task = sample->task;
	if (!task->mm || task->flags & (PF_KTHREAD | PF_IO_WORKER))
		return;
	__u64 sp = sample->registers->sp, word;
	/* Late in exec the registers are the old program's and the memory is the new one's. */
	if (BPF_CORE_READ_BITFIELD_PROBED(task, in_execve) &&
	    bpf_probe_read_user(&word, sizeof word, (void *)sp) != 0)
		return;
	sample->user = WIRE_USER_WHOLE;
	if (sp - task->sas_ss_sp < task->sas_ss_size) {
		sample->alternate = (struct extent){sp - RED_ZONE, task->sas_ss_sp + task->sas_ss_size};
		if (!(sp = interrupted_sp(sample->alternate.end)))
			return;
	}
	struct extent *stack = &sample->stack;
	sample->runtime = find_runtime(task, sample->registers, sample->origin.time);
	*stack = (struct extent){sp - RED_ZONE, sample->runtime ? own_stack_top(sample->runtime, sp) : 0};
	sample->is_on_own_stack = stack->end;
	if (!stack->end)
		*stack = find_extent(task, sp, goroutine_register(sample->registers), sample->origin.time);
	if (stack->is_guess)
		sample->user = WIRE_USER_GUESSED;
	if (stack->end - stack->start > settings.ring_bytes / 4 * 3)
		stack->end = stack->start + settings.ring_bytes / 4 * 3;
}

/* Finds the thread, and writes nothing yet. False in the idle loop, and in a thread that the recorder cannot
 * see. */
static __always_inline bool sample_init_without_stack(struct sample *sample, __u16 kind)
{
	/* An initializer may clear a pointer in halves, and some verifiers then forget that it is NULL. */
	__builtin_memset(sample, 0, sizeof *sample);
	sample->task = bpf_get_current_task_btf();
	sample->user = WIRE_USER_UNSAVED;
	sample->ring = find_origin(&sample->origin, kind);
	sample->registers = (const struct registers *)bpf_task_pt_regs(sample->task);
	return sample->ring && sample->origin.tid;
}

/* The same, and finds its stack too. */
static __always_inline bool sample_init(struct sample *sample, __u16 kind)
{
	if (!sample_init_without_stack(sample, kind))
		return false;
	sample->user = WIRE_USER_NONE;
	find_user_stack(sample);
	return true;
}

static __always_inline __u64 sample_stack_bytes(const struct sample *sample)
{
	return sample->stack.end - sample->stack.start + sample->alternate.end - sample->alternate.start;
}

/* Before sample_begin(), makes it a sample without a user stack. */
static __always_inline void sample_leave_stack_out(struct sample *sample)
{
	sample->user = WIRE_USER_UNSAVED;
	sample->stack = sample->alternate = (struct extent){0};
}

/* The size is a constant. */
static __always_inline void sample_add_payload(struct sample *sample, enum payload_type type,
					       const void *payload, __u32 size)
{
	struct wire_piece *piece = piece_reserve(sample->ring, &sample->pieces, size);
	if (!piece)
		return;
	__builtin_memcpy(piece + 1, payload, size);
	piece_submit_payload(&sample->pieces, piece, type, size);
}

/* A payload of the process's own memory. */
static __always_inline void sample_copy_payload(struct sample *sample, enum payload_type type, __u64 start,
						__u64 end)
{
	copy_memory(&sample->pieces, start, end, WIRE_PAYLOAD, type);
}

/* After sample_begin(), which must guess whether a pc just past a breakpoint belongs to it. A uprobe's own
 * program knows. */
static __always_inline void sample_set_pc(struct sample *sample, __u64 pc)
{
	sample->header->pc = sample->header->registers[DWARF_PC] = pc;
}

/* Reserves the header and copies the stack. If it is true, sample_submit() must follow; if not, the sample
 * has been counted as lost. */
static __always_inline bool sample_begin(struct sample *sample)
{
	struct pieces *pieces = &sample->pieces;
	__u32 first = 0;
	__u64 *sequence = bpf_map_lookup_elem(&sequences, &first), size = sample_stack_bytes(sample);
	__u64 needed = size + size / 64 + 5 * WIRE_PIECE_BYTES;
	if (!sequence || bpf_ringbuf_query(sample->ring, BPF_RB_AVAIL_DATA) + needed >= settings.ring_bytes ||
	    !(sample->header = bpf_ringbuf_reserve(sample->ring, sizeof *sample->header, 0))) {
		if (!sample->is_dispensable)
			count_lost();
		return false;
	}
	pieces->sequence = __sync_fetch_and_add(sequence, 1);
	copy_stack(pieces, sample->alternate.start, sample->alternate.end);
	copy_stack(pieces, sample->stack.start, sample->stack.end);
	struct wire_header *header = sample->header;
	header->tag = (struct wire_tag){WIRE_HEADER, pieces->sequence};
	header->origin = sample->origin;
	header->event_id = 0, header->period = 1, header->passed_over = 0;
	header->cgroup_id = bpf_get_current_cgroup_id();
	header->user = sample->user, header->stack_bytes = pieces->bytes;
	header->is_32_bit = !is_64_bit(sample->registers);
	header->is_costly = sample->is_costly;
	header->knows_goroutine = false;
	const struct thread_runtime *runtime = sample->runtime;
	if (runtime && runtime->owner == OWNER_GO)
		copy_go_stacks(pieces, runtime->state, sample->is_on_own_stack, header);
	else if (runtime)
		copy_ocaml_stacks(pieces, runtime->state, sample->is_on_own_stack, sample->task);
	store_registers(header, sample->registers, &sample->task->thread);
	if (sample->user == WIRE_USER_WHOLE || sample->user == WIRE_USER_GUESSED)
		sample->is_urgent |= python_add_frames(sample->task, &sample->origin, sample->ring, pieces);
	sample_set_pc(sample, pc_outside_uprobes(sample->task, sample->registers));
	return true;
}

static __always_inline void sample_submit(struct sample *sample, void *context, bool with_kernel_stack)
{
	struct wire_header *header = sample->header;
	if (sample->pieces.failed) {
		bpf_ringbuf_discard(header, BPF_RB_FORCE_WAKEUP);
		if (!sample->is_dispensable)
			count_lost();
		return;
	}
	long kernel =
		with_kernel_stack ? bpf_get_stack(context, header->kernel, sizeof header->kernel, 0) : 0;
	header->kernel_frames = kernel > 0 ? (__u64)kernel / sizeof *header->kernel : 0;
	header->pieces = sample->pieces.count, header->bytes = sample->pieces.bytes;
	bpf_ringbuf_submit(header, sample->is_urgent ? BPF_RB_FORCE_WAKEUP : wakeup_flag(sample->ring));
}
