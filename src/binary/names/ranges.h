/* A map from ranges of addresses to ids: add them all, seal it once, then search. Zero-initialized is empty.
 */
#pragma once

#include <stdbool.h>

#include "base/vec.h"

struct range {
	uint64_t start, end;
	uint32_t id;
};
typedef VEC(struct range) range_vec;

static inline bool range_holds(const struct range *range, uint64_t address)
{
	return range->start <= address && address < range->end;
}

/* By start, and otherwise in the order they had. */
void ranges_sort(range_vec *ranges);
/* Sorts them and removes overlaps: the range that starts later wins, and of equals the one added later. */
void ranges_seal(range_vec *ranges);

/* The sealed range that holds `address`, or NULL. */
static inline const struct range *ranges_at(const range_vec *ranges, uint64_t address)
{
	size_t after = PARTITION_POINT(i, ranges->len, ranges->data[i].start <= address);
	return after && address < ranges->data[after - 1].end ? &ranges->data[after - 1] : NULL;
}

/* Its id, or NO_ID. */
static inline uint32_t ranges_find(const range_vec *ranges, uint64_t address)
{
	const struct range *range = ranges_at(ranges, address);
	return range ? range->id : NO_ID;
}
