/*
 * Which callers each frame was seen under. A frame is its code and its address on the stack. One that was
 * seen under two sets of callers is ambiguous, and says nothing about who called it.
 */
#pragma once

#include "resolve/stacks/stack_path.h"

struct frame_key {
	uint64_t sp;
	uint64_t other_stack; /* see unwinder_other_stack() */
	uint64_t content;     /* its site; on another stack, the word at `sp` */
	uint32_t generation;  /* of the address space */
};

struct known_frame {
	struct frame_key key;
	int64_t confirmed_at;
	uint32_t callers;   /* a stack of sites, or NO_ID once it is ambiguous */
	uint32_t outermost; /* of the frames that it was first seen with */
	uint32_t sightings;
};

/* Zero-initialized is empty. */
struct known_frames {
	VEC(struct known_frame) all;
	struct table table;
};

void known_frames_deinit(struct known_frames *frames);
/* NO_ID if it was never seen. */
uint32_t known_frames_find(const struct known_frames *frames, struct frame_key key);
/* Gives its id. `outermost` is NO_ID for the first of the frames that are seen together. */
uint32_t known_frames_add(struct known_frames *frames, struct frame_key key, uint32_t callers,
			  uint32_t outermost, int64_t time);
/* Whether a join may rest on it. */
bool known_frames_vouch(const struct known_frames *frames, uint32_t id);

/* NO_ID if it is ambiguous, or if `id` is. */
static inline uint32_t known_frames_callers(const struct known_frames *frames, uint32_t id)
{
	return id == NO_ID ? NO_ID : frames->all.data[id].callers;
}
