/* What the profiles of gperftools and jemalloc share: stacks of bare addresses, and after them the mappings.
 */
#pragma once

#include "formats/format.h"

struct raw_stack {
	size_t start, len; /* in `addresses`, innermost first */
};

/* Set the first two fields; the rest starts as zero. */
struct raw_stacks {
	const struct source *source;
	struct builder *builder;
	u64_vec addresses; /* each within its instruction, so one less than a return address */
	VEC(struct raw_stack) stacks;
	VEC(struct sample) samples; /* their `stack` is an index into `stacks` */
	struct resolver *resolver;
	struct strbuf build; /* what "$build" stands for in a path */
};

void raw_stacks_deinit(struct raw_stacks *raw);

/* Makes a stack of the addresses that were pushed since the last, and gives its index. */
uint32_t raw_stacks_end_stack(struct raw_stacks *raw);
/* Takes a line of /proc/PID/maps, or of the short form "START-END: PATH". Ignores any other. */
void raw_stacks_map(struct raw_stacks *raw, struct str line);

/* Removes the profiler's own frames from a stack, whose frames come outermost first. */
typedef void stack_trimmer(const struct profile *profile, id_vec *frames);
/* Names the stacks, and adds the samples to the profile. */
struct error *raw_stacks_finish(struct raw_stacks *raw, stack_trimmer *trim);

static inline const struct function *function_of_frame(const struct profile *profile, uint32_t frame)
{
	return &profile->functions.data[profile->frames.data[frame].function];
}
