#include "binary/names/ranges.h"

#include <sys/param.h>

enum { DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS };

static void sort_by_digit(const struct range *from, struct range *to, size_t count, unsigned shift)
{
	size_t next[DIGITS + 1] = {0};
	for (size_t i = 0; i < count; i++)
		next[(from[i].start >> shift) % DIGITS + 1]++;
	for (size_t digit = 1; digit < DIGITS; digit++)
		next[digit] += next[digit - 1];
	for (size_t i = 0; i < count; i++)
		to[next[(from[i].start >> shift) % DIGITS]++] = from[i];
}

/* A radix sort: stable, and on a large symbol table several times as fast as qsort. */
void ranges_sort(range_vec *ranges)
{
	uint64_t varying = 0;
	bool is_sorted = true;
	for (size_t i = 1; i < ranges->len; i++) {
		varying |= ranges->data[i].start ^ ranges->data[0].start;
		is_sorted &= ranges->data[i - 1].start <= ranges->data[i].start;
	}
	if (is_sorted)
		return;
	AUTO(free) struct range *spare = xcalloc(ranges->len, sizeof *spare);
	for (unsigned shift = 0; shift < 64; shift += DIGIT_BITS) {
		if ((varying >> shift) % DIGITS == 0)
			continue;
		struct range *sorted = spare;
		sort_by_digit(ranges->data, sorted, ranges->len, shift);
		spare = ranges->data;
		ranges->data = sorted;
	}
	ranges->cap = ranges->len;
}

static bool are_disjoint(const range_vec *sorted)
{
	for (size_t i = 1; i < sorted->len; i++)
		if (sorted->data[i - 1].end > sorted->data[i].start)
			return false;
	return true;
}

void ranges_seal(range_vec *ranges)
{
	ranges_sort(ranges);
	if (are_disjoint(ranges))
		return;
	range_vec flat = {0};
	AUTO_VEC range_vec open = {0};
	vec_foreach (range, ranges) {
		vec_push(&open, *range);
		uint64_t next_start = range < &vec_last(ranges) ? range[1].start : UINT64_MAX;
		for (uint64_t at = range->start; open.len && at < next_start;) {
			struct range top = vec_last(&open);
			if (top.end <= at) {
				open.len--;
				continue;
			}
			vec_push(&flat, (struct range){at, MIN(top.end, next_start), top.id});
			at = vec_last(&flat).end;
		}
	}
	vec_deinit(ranges);
	*ranges = flat;
}
