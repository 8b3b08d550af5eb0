/* A recording of hours has more samples than a browser can hold. Its page gives up the finest times instead.
 */
#pragma once

#include "profile/profile.h"

/* A sample in the page's ids. Times count from the start of the profile. */
struct page_sample {
	int64_t time, weight, count;
	int64_t tick;  /* in a diff: what one tick of the sampling added to the weight */
	int64_t freed; /* for a block of the heap */
	uint32_t stack, labels;
};

typedef VEC(struct page_sample) page_samples;

/* The nanoseconds within which the profile's samples should be merged, or 0 if they need not be. */
int64_t merging_step(const struct profile *profile);

/* Within each step, makes one of the samples that have the same stack and labels, and spreads those over the
 * step by their weights. They are in order of time, before and after. */
void merge_samples(page_samples *samples, int64_t step);
