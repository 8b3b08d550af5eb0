#include "profile/heap.h"

void profile_stop_heap_at(struct profile *profile, int64_t time)
{
	uint32_t name = strset_find(&profile->strings, STR(METRIC_LIVE_BYTES)), metric = 0;
	while (metric < profile->metrics.len && profile->metrics.data[metric].name != name)
		metric++;
	if (metric == profile->metrics.len)
		return;
	vec_foreach (block, &profile->freed_blocks) {
		if (block->start > time || block->end <= time || !block->bytes)
			continue;
		vec_push(&profile->samples, freed_block_sample(block, metric));
		block->bytes = 0;
	}
}
