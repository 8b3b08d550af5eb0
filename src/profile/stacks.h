/* Interned stacks: a tree in a flat array, in which a parent's id is always below its children's. */
#pragma once

#include "base/table.h"

#define EMPTY_STACK 0

struct stack {
	uint32_t parent;
	uint32_t frame; /* the innermost one */
};

struct stacks {
	struct stack *data;
	size_t len, cap;
	struct table table;
};

/* Leaves EMPTY_STACK alone in the table. */
void stacks_init(struct stacks *stacks);
void stacks_deinit(struct stacks *stacks);

/* The stack that is `parent` with `frame` called from it. */
static inline uint32_t stacks_add(struct stacks *stacks, uint32_t parent, uint32_t frame)
{
	/* Most stacks are made right after their parent. Those are found by position, and take no slot. */
	uint32_t next = parent + 1;
	if (next == NO_ID)
		alloc_failed();
	if (next == stacks->len)
		return (uint32_t)vec_push(stacks, (struct stack){parent, frame});
	if (stacks->data[next].parent == parent && stacks->data[next].frame == frame)
		return next;
	struct probe probe = table_probe(&stacks->table, hash_pair(id_pair(parent, frame), 0));
	for (uint32_t id; (id = table_next(&stacks->table, &probe)) != NO_ID;)
		if (stacks->data[id].parent == parent && stacks->data[id].frame == frame)
			return id;
	return table_insert(&stacks->table, &probe, vec_push(stacks, (struct stack){parent, frame}));
}

/* Replaces the contents of `frames` by the frames of `stack`, outermost first. */
void stacks_frames(const struct stacks *stacks, uint32_t stack, id_vec *frames);
/* The number of frames in each stack. The caller frees it. */
NEVER_NULL uint32_t *stacks_depths(const struct stacks *stacks);
/* Given a subject below `count` for each stack, such as its innermost function: whether no shorter stack on
 * its path has the same one. Only those add to a subject's total, so recursion counts once. The caller frees
 * the result. */
NEVER_NULL bool *stacks_find_outermost(const struct stacks *stacks, const uint32_t *subjects, size_t count);
