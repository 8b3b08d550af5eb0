#include "profile/stacks.h"

void stacks_init(struct stacks *stacks)
{
	*stacks = (struct stacks){0};
	vec_push(stacks, (struct stack){EMPTY_STACK, 0});
}

void stacks_deinit(struct stacks *stacks)
{
	vec_deinit(stacks);
	table_deinit(&stacks->table);
}

void stacks_frames(const struct stacks *stacks, uint32_t stack, id_vec *frames)
{
	frames->len = 0;
	for (; stack != EMPTY_STACK; stack = stacks->data[stack].parent)
		vec_push(frames, stacks->data[stack].frame);
	for (size_t low = 0, high = frames->len; low + 1 < high; low++, high--) {
		uint32_t frame = frames->data[low];
		frames->data[low] = frames->data[high - 1];
		frames->data[high - 1] = frame;
	}
}

uint32_t *stacks_depths(const struct stacks *stacks)
{
	uint32_t *depths = xcalloc(stacks->len, sizeof *depths);
	for (size_t i = 1; i < stacks->len; i++)
		depths[i] = depths[stacks->data[i].parent] + 1;
	return depths;
}

/* A depth-first walk that knows how often each subject is on the path. */
bool *stacks_find_outermost(const struct stacks *stacks, const uint32_t *subjects, size_t count)
{
	AUTO(free) uint32_t *next_child = xcalloc(stacks->len, sizeof *next_child);
	AUTO(free) uint32_t *sibling = xcalloc(stacks->len, sizeof *sibling);
	for (uint32_t i = 1; i < stacks->len; i++) {
		sibling[i] = next_child[stacks->data[i].parent];
		next_child[stacks->data[i].parent] = i;
	}
	AUTO(free) uint32_t *active = xcalloc(count, sizeof *active);
	bool *is_outermost = xcalloc(stacks->len, sizeof *is_outermost);
	for (uint32_t at = EMPTY_STACK; at != EMPTY_STACK || next_child[at];) {
		uint32_t child = next_child[at];
		if (child) {
			next_child[at] = sibling[child];
			is_outermost[child] = active[subjects[child]]++ == 0;
			at = child;
		} else {
			active[subjects[at]]--;
			at = stacks->data[at].parent;
		}
	}
	return is_outermost;
}
