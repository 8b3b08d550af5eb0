#include "profile/building/restack.h"

void frame_swaps_deinit(struct frame_swaps *swaps)
{
	map_deinit(&swaps->by_frame);
	vec_deinit(&swaps->lists);
}

void frame_swaps_add(struct frame_swaps *swaps, uint32_t frame, const uint32_t *frames, size_t count)
{
	*map_slot(&swaps->by_frame, frame) = (uint32_t)vec_push(&swaps->lists, (uint32_t)count);
	vec_append(&swaps->lists, frames, count);
}

static uint32_t swapped(struct builder *builder, const struct frame_swaps *swaps, uint32_t parent,
			uint32_t frame)
{
	uint32_t list = map_get(&swaps->by_frame, frame);
	if (list == NO_ID)
		return builder_stack(builder, parent, frame);
	for (uint32_t i = 1; i <= swaps->lists.data[list]; i++)
		parent = builder_stack(builder, parent, swaps->lists.data[list + i]);
	return parent;
}

void restack(struct builder *builder, const struct frame_swaps *swaps, id_vec *new_stacks)
{
	struct profile *profile = builder->profile;
	new_stacks->len = 0;
	vec_resize(new_stacks, profile->stacks.len, 0);
	for (size_t id = 1; id < new_stacks->len; id++) {
		struct stack old = profile->stacks.data[id];
		new_stacks->data[id] = swapped(builder, swaps, new_stacks->data[old.parent], old.frame);
	}
	vec_foreach (sample, &profile->samples)
		sample->stack = new_stacks->data[sample->stack];
	vec_foreach (call, &profile->calls)
		call->stack = new_stacks->data[call->stack];
	vec_foreach (block, &profile->freed_blocks)
		block->stack = new_stacks->data[block->stack];
}
