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
