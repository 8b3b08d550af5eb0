/*
 * Copies a thread's Python frames at the sample, as runtimes/cpython/probe.h describes. A code object may be
 * freed before the recorder gets to it, so each is copied too, with its names and lines, when it is first
 * met.
 */
#pragma once

#include "capture/bpf/programs/pieces.bpf.h"
#include "runtimes/cpython/walk.h"

#define PYTHON_PROCESSES 1024
#define PYTHON_SEEN_CODES 32768
#define PYTHON_SPACE_SLOTS 256
#define PYTHON_THREAD_SLOTS 1024
#define PYTHON_CHUNK_BYTES 1024 /* it divides every page size, so a chunk can be read whole or not at all */
#define PYTHON_FLUSH_BYTES 2048
#define PYTHON_STRING_HEAD_BYTES 96
#define PYTHON_SAMPLES_PER_SEARCH 16
#define PYTHON_WALKS_PER_CPU 8 /* a uprobe's program can be interrupted by a sample, and preempted */

/* By python_space_key(). The recorder fills it as it finds the processes. */
struct {
	__uint(type, BPF_MAP_TYPE_LRU_HASH);
	__uint(max_entries, PYTHON_PROCESSES);
	__type(key, __u64);
	__type(value, struct python_layout);
} python_layouts SEC(".maps");

struct python_slot {
	__u64 owner, value, uses;
};

/* Three caches that forget on a collision. */
struct python_caches {
	__u64 seen_codes[PYTHON_SEEN_CODES];
	struct python_slot spaces[PYTHON_SPACE_SLOTS];	 /* that are not known to be Python */
	struct python_slot threads[PYTHON_THREAD_SLOTS]; /* the value is the thread's state */
};

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, struct python_caches);
} python_caches SEC(".maps");

struct python_range {
	__u64 next, end;
};

/* All that changes from step to step is here, so that the verifier need not follow it. */
struct python_scratch {
	struct python_walk walk;
	struct python_item item; /* waits while the ranges are copied */
	struct python_range ranges[4];
	__u64 is_taken;
	__u32 ranges_left, has_item, used, has_ended;
	struct pieces_made {
		__u32 count, bytes;
	} made;
	__u8 buffer[PYTHON_FLUSH_BYTES + sizeof(struct python_item) + PYTHON_CHUNK_BYTES + 8];
};

struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, PYTHON_WALKS_PER_CPU);
	__type(key, __u32);
	__type(value, struct python_scratch);
} python_scratch SEC(".maps");

/* Gives its index, which is past the last if all are taken. */
VERIFIED_ONCE __u32 python_take_scratch(void)
{
	for (__u32 i = 0; i < PYTHON_WALKS_PER_CPU; i++) {
		struct python_scratch *scratch = bpf_map_lookup_elem(&python_scratch, &(__u32){i});
		if (scratch && !__sync_lock_test_and_set(&scratch->is_taken, true))
			return i;
	}
	return PYTHON_WALKS_PER_CPU;
}

struct python_copy {
	void *ring;
	const struct python_layout *layout;
	struct python_scratch *scratch;
	struct python_caches *caches;
	__u32 sequence, pid;
};

PYTHON_INLINE bool python_read(void *context, __u64 address, void *buffer, __u32 size)
{
	return bpf_probe_read_user(buffer, size, (void *)address) == 0;
}

/* Without room in the ring the payload ends here, which the recorder notices. */
PYTHON_INLINE bool python_flush(const struct python_copy *copy)
{
	struct python_scratch *scratch = copy->scratch;
	struct pieces pieces = {.sequence = copy->sequence};
	struct wire_piece *piece = piece_reserve(copy->ring, &pieces, sizeof scratch->buffer);
	if (!piece)
		return false;
	__u64 size = scratch->used;
	barrier_var(size);
	if (size <= sizeof scratch->buffer)
		bpf_probe_read_kernel(piece + 1, size, scratch->buffer);
	piece_submit_payload(&pieces, piece, PAYLOAD_SCRIPT, size);
	scratch->made.count++;
	scratch->made.bytes += size;
	scratch->used = 0;
	return true;
}

PYTHON_INLINE struct python_item *python_next_item(struct python_scratch *scratch)
{
	return (struct python_item *)(scratch->buffer + (scratch->used & (PYTHON_FLUSH_BYTES - 8)));
}

PYTHON_INLINE void python_copy_chunk(struct python_scratch *scratch)
{
	struct python_range *range = &scratch->ranges[(scratch->ranges_left - 1) % 4];
	__u64 address = range->next, size = PYTHON_CHUNK_BYTES - address % PYTHON_CHUNK_BYTES;
	if (size >= range->end - address) {
		size = range->end - address;
		scratch->ranges_left--;
	}
	range->next += size;
	struct python_item *item = python_next_item(scratch);
	*item = (struct python_item){.address = address, .offset = size, .kind = PYTHON_MEMORY};
	barrier_var(size);
	if (size <= PYTHON_CHUNK_BYTES && python_read(NULL, address, item + 1, size))
		scratch->used += sizeof *item + (size + 7) / 8 * 8;
}

/* An object whose length counts units of at most `unit` bytes. */
PYTHON_INLINE struct python_range python_object(const struct python_layout *layout, __u64 object, __u64 unit,
						__u64 most)
{
	__u64 length = python_word(NULL, object + layout->object_length);
	return (struct python_range){object, object + PYTHON_STRING_HEAD_BYTES +
						     (length < most ? length : most) * unit};
}

PYTHON_INLINE void python_plan_copies(const struct python_copy *copy)
{
	struct python_scratch *scratch = copy->scratch;
	const struct python_walk *walk = &scratch->walk;
	const struct python_layout *layout = copy->layout;
	__u64 key = python_mix(walk->stamp, copy->pid),
	      *seen = &copy->caches->seen_codes[(key >> 32) % PYTHON_SEEN_CODES];
	if (*seen == key)
		return;
	*seen = key;
	scratch->ranges[0] = (struct python_range){walk->code, walk->code + layout->code_bytes};
	scratch->ranges[1] = python_object(layout, CODE_FIELD(walk, layout->code_qualified_name), 4,
					   PYTHON_NAME_CHARACTERS);
	scratch->ranges[2] =
		python_object(layout, CODE_FIELD(walk, layout->code_file), 4, PYTHON_NAME_CHARACTERS);
	scratch->ranges[3] =
		python_object(layout, CODE_FIELD(walk, layout->code_lines), 1, PYTHON_LINE_TABLE_BYTES);
	scratch->ranges_left = 4;
}

static long python_copy_step(__u32 index, const struct python_copy *copy)
{
	struct python_scratch *scratch = copy->scratch;
	if (scratch->ranges_left) {
		python_copy_chunk(scratch);
	} else if (scratch->has_item) {
		*python_next_item(scratch) = scratch->item;
		scratch->used += sizeof scratch->item;
		scratch->has_item = false;
		scratch->has_ended = scratch->item.kind == PYTHON_END;
	} else {
		enum python_progress progress =
			python_walk_step(&scratch->walk, copy->layout, &scratch->item, NULL);
		scratch->has_item = progress != PYTHON_GOES_ON;
		if (progress == PYTHON_IS_DONE)
			scratch->item.kind = PYTHON_END;
		else if (scratch->item.code)
			python_plan_copies(copy);
		return 0;
	}
	return (scratch->has_ended || scratch->used >= PYTHON_FLUSH_BYTES) &&
	       (!python_flush(copy) || scratch->has_ended);
}

/* A program that has just started may be Python, and the recorder should hear of it before its script runs.
 */
PYTHON_INLINE bool python_is_new_program(struct python_caches *caches, __u64 key)
{
	struct python_slot *space = &caches->spaces[(python_mix(0, key) >> 32) % PYTHON_SPACE_SLOTS];
	if (space->owner != key)
		*space = (struct python_slot){key};
	if (space->uses > 4)
		return false;
	space->uses++;
	return space->uses == 1 || space->uses == 4;
}

/* Looking through all threads at each sample would cost too much where there are hundreds. Only a thread that
 * enters another interpreter has a second state. */
PYTHON_INLINE void python_begin(const struct python_copy *copy, struct python_slot *thread, __u64 pointer)
{
	const struct python_layout *layout = copy->layout;
	struct python_walk *walk = &copy->scratch->walk;
	__u64 interpreters = python_word(NULL, layout->runtime + layout->interpreters);
	python_walk_begin(walk, pointer, interpreters);
	if (!thread->value || ++thread->uses % PYTHON_SAMPLES_PER_SEARCH == 0 ||
	    python_word(NULL, interpreters + layout->interpreter_next))
		return;
	python_try_thread(walk, layout, thread->value, NULL);
	if (walk->frame)
		walk->next_interpreter = 0;
}

/* Gives whether the recorder should be woken. */
static __always_inline bool python_add_frames(struct task_struct *task, const struct wire_origin *origin,
					      void *ring, struct pieces *pieces)
{
	struct mm_struct *mm = task->mm;
	__u64 key = python_space_key(mm->start_code, mm->end_code, mm->start_stack);
	__u32 index = 0;
	struct python_copy copy = {.ring = ring,
				   .layout = bpf_map_lookup_elem(&python_layouts, &key),
				   .caches = bpf_map_lookup_elem(&python_caches, &index),
				   .sequence = pieces->sequence,
				   .pid = origin->pid};
	if (!copy.caches)
		return false;
	if (!copy.layout)
		return python_is_new_program(copy.caches, key);
	index = python_take_scratch();
	struct python_scratch *scratch = copy.scratch = bpf_map_lookup_elem(&python_scratch, &index);
	if (!scratch) {
		pieces->failed = true;
		return false;
	}

	struct python_slot *thread = &copy.caches->threads[origin->tid % PYTHON_THREAD_SLOTS];
	if (thread->owner != key + origin->tid)
		*thread = (struct python_slot){key + origin->tid};
	python_begin(&copy, thread, thread_pointer(&task->thread));
	scratch->ranges_left = scratch->has_item = scratch->used = scratch->has_ended = 0;
	scratch->made = (struct pieces_made){0};
	/* A frame takes two steps, so the frames of one sample can fill a third of the ring. */
	bpf_loop(settings.ring_bytes / 64, python_copy_step, &copy, 0);
	thread->value = scratch->walk.found_thread;
	pieces->count += scratch->made.count;
	pieces->bytes += scratch->made.bytes;
	barrier();
	scratch->is_taken = false;
	return false;
}
