/* A recording of hours has more samples than a browser can hold. Its page gives up the finest times instead.
 */
#pragma once

#include "base/map.h"
#include "profile/profile.h"
#include "render/html/columns.h"

/* The nanoseconds within which the profile's samples should be merged, or 0 if they need not be. */
int64_t merging_step(const struct profile *profile);

/* Within each step, it makes one of the samples that have the same stack and labels, and spreads those over
 * the step by their weights. Zero-initialize all but `step` and `out`; a step of 0 merges nothing. */
struct merger {
	int64_t step;
	struct page_columns *out;
	int64_t start; /* of the present step */
	VEC(struct page_sample) sums;
	struct map index;
};

/* Samples come in order of time. */
void merger_add(struct merger *merger, const struct page_sample *sample);
/* Adds the last of them to `out`, and frees the rest. */
void merger_finish(struct merger *merger);
