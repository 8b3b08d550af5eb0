/* Replacing frames in a profile that is being built, when better names for them turn up. */
#pragma once

#include "base/map.h"
#include "profile/building/builder.h"

/* Zero-initialized is empty. */
struct frame_swaps {
	struct map by_frame; /* to an index into `lists` */
	id_vec lists;	     /* each is a count and that many frames */
};

void frame_swaps_deinit(struct frame_swaps *swaps);
/* `frame` is to give way to `count` others, outermost first. None drops it. */
void frame_swaps_add(struct frame_swaps *swaps, uint32_t frame, const uint32_t *frames, size_t count);

/* Makes a new stack for each that has such a frame, and moves the samples and calls to it. The old stacks
 * stay in their table, unused. Leaves in `new_stacks` the id that each of them has now. */
void restack(struct builder *builder, const struct frame_swaps *swaps, id_vec *new_stacks);
