/* A thread's Python frames, and where they belong among its native ones. */
#pragma once

#include "runtimes/cpython/codes.h"

struct python_frame {
	uint64_t address, bytecode;
	uint64_t call; /* an address in the native frame that runs it; 0 if unknown, as always before 3.11 */
	uint32_t code; /* NO_ID stands for one or more frames that could not be read */
	int32_t offset;
};

/* Zero-initialized is empty. */
struct python_frames {
	VEC(struct python_frame) all; /* innermost first */
	size_t placed;		      /* how many of them know their call */
	bool has_gaps;
};

static inline void python_frames_clear(struct python_frames *frames)
{
	frames->all.len = frames->placed = 0;
	frames->has_gaps = false;
}

/* Takes the next item of a walk. */
void python_frames_add(struct python_frames *frames, struct python_codes *codes,
		       const struct python_item *item);
void python_frames_add_gap(struct python_frames *frames);

/* The first native frame from `from` on that is in the interpreter, or the number of frames. */
size_t python_next_interpreter(const struct python_file *file, const struct native_stack *stack, size_t from);
/* Likewise the one that holds `call`. Where the frames' places are unknown, the next in the interpreter. */
size_t python_find_host(const struct python_file *file, const struct native_stack *stack, uint64_t call,
			size_t from);

void python_frames_weave(const struct python_frames *frames, struct python_codes *codes,
			 const struct native_stack *stack, woven_vec *woven);
