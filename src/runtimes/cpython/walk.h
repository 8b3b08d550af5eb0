/*
 * Walks the frames of one thread of CPython. The BPF program does so at the sample, and the recorder where
 * that program cannot; so there are no loops here, and the includer defines python_read().
 *
 * The way leads from _PyRuntime through each interpreter's list of thread states to those of this thread,
 * and from each of them along its frames. Interpreters are listed newest first, which is innermost first.
 */
#pragma once

#include <stdbool.h>

#include "runtimes/cpython/probe.h"

#define PYTHON_INLINE static inline __attribute__((always_inline))
/* pthread_self() is the thread pointer on x86-64, and lies less than this under it on arm64. */
#define THREAD_POINTER_SLACK 4096

struct python_walk {
	__u64 thread_pointer;
	__u64 next_interpreter, next_thread, c_frame, frame;
	__u64 found_thread; /* the state whose frames were walked last */
	__u64 call;	    /* where the call that has just ended is on the stack, until that has been said */
	__u64 steps, landmark; /* to find a loop, as Brent does */
	__u64 code, stamp;     /* of the object that is in `code_bytes` */
	__u8 frame_bytes[PYTHON_FRAME_BYTES + 8], code_bytes[PYTHON_CODE_BYTES + 8];
};

enum python_progress { PYTHON_GOES_ON, PYTHON_HAS_ITEM, PYTHON_IS_DONE };

/* A failed read gives zeros. */
PYTHON_INLINE bool python_read(void *context, __u64 address, void *buffer, __u32 size);

PYTHON_INLINE __u64 python_word(void *context, __u64 address)
{
	__u64 word = 0;
	python_read(context, address, &word, sizeof word);
	return word;
}

/* The mask lets BPF's verifier see that the read stays within the buffer. */
PYTHON_INLINE __u64 python_field(const __u8 *bytes, __u32 offset, __u32 size)
{
	typedef __u64 __attribute__((aligned(1), may_alias)) unaligned;
	return *(const unaligned *)(bytes + (offset & (size - 1)));
}

#define FRAME_FIELD(walk, offset) python_field((walk)->frame_bytes, offset, PYTHON_FRAME_BYTES)
#define CODE_FIELD(walk, offset) python_field((walk)->code_bytes, offset, PYTHON_CODE_BYTES)

PYTHON_INLINE void python_walk_begin(struct python_walk *walk, __u64 thread_pointer, __u64 interpreters)
{
	walk->thread_pointer = thread_pointer;
	walk->next_interpreter = interpreters;
	walk->next_thread = walk->c_frame = walk->frame = walk->found_thread = walk->call = 0;
	walk->steps = walk->landmark = walk->code = 0;
}

PYTHON_INLINE __u64 python_mix(__u64 stamp, __u64 word)
{
	return (stamp ^ word ^ stamp >> 29) * 0x9e3779b97f4a7c15;
}

/* Reads a code object into the walk, with its stamp. False if it is no such object. */
PYTHON_INLINE bool python_load_code(struct python_walk *walk, const struct python_layout *layout, __u64 code,
				    void *context)
{
	if (code && code == walk->code)
		return true;
	walk->code = 0;
	if (!python_read(context, code, walk->code_bytes, layout->code_bytes & (PYTHON_CODE_BYTES - 1)) ||
	    (layout->code_type && CODE_FIELD(walk, layout->object_type) != layout->code_type))
		return false;
	__u64 stamp = python_word(context, CODE_FIELD(walk, layout->code_name) + layout->object_length + 8);
	stamp = python_mix(stamp, CODE_FIELD(walk, layout->code_file));
	stamp = python_mix(stamp, CODE_FIELD(walk, layout->code_qualified_name));
	stamp = python_mix(stamp, CODE_FIELD(walk, layout->code_lines));
	stamp = python_mix(stamp, (__u32)CODE_FIELD(walk, layout->code_first_line));
	stamp = python_mix(stamp, CODE_FIELD(walk, layout->code_identity));
	walk->stamp = python_mix(stamp, code);
	walk->code = code;
	return true;
}

PYTHON_INLINE bool python_is_in_loop(struct python_walk *walk, __u64 address)
{
	if (address == walk->landmark)
		return true;
	if (!(walk->steps & (walk->steps + 1)))
		walk->landmark = address;
	walk->steps++;
	return false;
}

/* In a free-threaded build, each thread may run a copy of the instructions. */
PYTHON_INLINE void python_find_instruction(const struct python_walk *walk, const struct python_layout *layout,
					   struct python_item *item, void *context)
{
	__u64 instruction = FRAME_FIELD(walk, layout->frame_instruction);
	if (layout->index_unit) {
		item->bytecode = CODE_FIELD(walk, layout->code_bytecode) + layout->bytes_data;
		item->offset = (__s32)((__u32)instruction * layout->index_unit);
		return;
	}
	__u64 copy = layout->frame_bytecode_copy ? (__u32)FRAME_FIELD(walk, layout->frame_bytecode_copy) : 0;
	item->bytecode =
		copy ? python_word(context, CODE_FIELD(walk, layout->code_bytecode_copies) + 8 + 8 * copy)
		     : walk->code + layout->code_bytecode;
	item->offset = (__s32)(instruction - item->bytecode);
}

/* A _PyCFrame is linked in before it is filled, so its frames count only if they lead to the next one's. */
PYTHON_INLINE void python_end_call(struct python_walk *walk, const struct python_layout *layout,
				   bool is_broken, struct python_item *item, void *context)
{
	item->address = walk->call;
	item->kind = is_broken ? PYTHON_BROKEN : PYTHON_CALL;
	walk->call = 0;
	if (layout->style != PYTHON_C_FRAMES) {
		walk->frame = is_broken ? 0 : walk->frame;
		return;
	}
	item->address = walk->c_frame;
	__u64 outer = python_word(context, walk->c_frame + layout->c_frame_previous);
	__u64 frame = outer ? python_word(context, outer + layout->c_frame_current) : 0;
	if (!is_broken && frame != walk->frame)
		item->kind = PYTHON_NOT_STARTED;
	walk->frame = frame;
	walk->c_frame = frame ? outer : 0;
}

PYTHON_INLINE void python_take_frame(struct python_walk *walk, const struct python_layout *layout,
				     struct python_item *item, void *context)
{
	__u64 frame = walk->frame;
	if (!python_read(context, frame, walk->frame_bytes, layout->frame_bytes & (PYTHON_FRAME_BYTES - 1))) {
		python_end_call(walk, layout, true, item, context);
		return;
	}
	walk->frame = FRAME_FIELD(walk, layout->frame_previous);
	if (layout->least_entry && (__u8)FRAME_FIELD(walk, layout->frame_entry) >= layout->least_entry)
		walk->call = frame;
	if (walk->call && !layout->entry_has_code) {
		python_end_call(walk, layout, false, item, context);
		return;
	}
	/* From 3.14 the low bits say how the reference is counted. */
	if (!python_load_code(walk, layout, FRAME_FIELD(walk, layout->frame_code) & ~3ULL, context)) {
		python_end_call(walk, layout, true, item, context);
		return;
	}
	*item = (struct python_item){.address = frame, .code = walk->code, .stamp = walk->stamp};
	python_find_instruction(walk, layout, item, context);
}

PYTHON_INLINE void python_try_thread(struct python_walk *walk, const struct python_layout *layout,
				     __u64 thread, void *context)
{
	if (walk->thread_pointer - python_word(context, thread + layout->thread_id) >= THREAD_POINTER_SLACK)
		return;
	walk->frame = python_word(context, thread + layout->thread_frame);
	if (layout->style == PYTHON_C_FRAMES && walk->frame) {
		__u64 c_frame = walk->frame;
		walk->frame = python_word(context, c_frame + layout->c_frame_current);
		/* Only the root has none before it. */
		walk->c_frame = python_word(context, c_frame + layout->c_frame_previous) ? c_frame : 0;
	}
	if (walk->frame)
		walk->found_thread = thread;
}

PYTHON_INLINE enum python_progress python_walk_step(struct python_walk *walk,
						    const struct python_layout *layout,
						    struct python_item *item, void *context)
{
	*item = (struct python_item){0};
	if (walk->call) {
		python_end_call(walk, layout, false, item, context);
		return PYTHON_HAS_ITEM;
	}
	__u64 next = walk->frame	 ? walk->frame
		     : walk->c_frame	 ? walk->c_frame
		     : walk->next_thread ? walk->next_thread
					 : walk->next_interpreter;
	if (!next)
		return PYTHON_IS_DONE;
	if (python_is_in_loop(walk, next)) {
		python_walk_begin(walk, 0, 0);
		item->kind = PYTHON_BROKEN;
	} else if (walk->frame) {
		python_take_frame(walk, layout, item, context);
	} else if (walk->c_frame) {
		python_end_call(walk, layout, false, item, context);
		item->kind = PYTHON_NOT_STARTED;
	} else if (walk->next_thread) {
		walk->next_thread = python_word(context, next + layout->thread_next);
		python_try_thread(walk, layout, next, context);
		return PYTHON_GOES_ON;
	} else {
		walk->next_thread = python_word(context, next + layout->interpreter_threads);
		walk->next_interpreter = python_word(context, next + layout->interpreter_next);
		return PYTHON_GOES_ON;
	}
	return PYTHON_HAS_ITEM;
}
