/* Interns a thread's stacks. Each shares most of its frames with the one before, and those cost no lookup. */
#pragma once

#include "profile/stacks.h"

struct path_step {
	uint32_t frame;
	uint32_t stack; /* that ends in this frame */
};

/* Zero-initialized is empty. */
struct stack_path {
	VEC(struct path_step) steps; /* outermost first; those from `depth` on are left from earlier stacks */
	size_t depth;
};

static inline uint32_t stack_path_end(const struct stack_path *path)
{
	return path->depth ? path->steps.data[path->depth - 1].stack : EMPTY_STACK;
}

/* Goes further in by `frames`, which are innermost first. */
static inline void stack_path_extend(struct stack_path *path, struct stacks *stacks, const uint32_t *frames,
				     size_t count)
{
	size_t depth = path->depth;
	for (; count && depth < path->steps.len && path->steps.data[depth].frame == frames[count - 1];
	     count--)
		depth++;
	path->depth = depth;
	if (count)
		path->steps.len = depth;
	for (; count; count--, path->depth++) {
		uint32_t frame = frames[count - 1];
		vec_push(&path->steps,
			 (struct path_step){frame, stacks_add(stacks, stack_path_end(path), frame)});
	}
}
