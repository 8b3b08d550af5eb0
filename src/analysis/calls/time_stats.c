#include "analysis/calls/time_stats.h"

#include <math.h>
#include <sys/param.h>

#include "base/table.h"

void time_lists_init(struct time_lists *lists, const size_t *sizes, size_t group_count)
{
	*lists = (struct time_lists){.begin = xcalloc(group_count, sizeof(size_t)),
				     .end = xcalloc(group_count, sizeof(size_t))};
	size_t count = 0;
	for (size_t i = 0; i < group_count; i++) {
		lists->begin[i] = lists->end[i] = count;
		count += sizes[i];
	}
	lists->values = xreallocarray(NULL, count, sizeof *lists->values);
}

void time_lists_deinit(struct time_lists *lists)
{
	free(lists->values);
	free(lists->begin);
	free(lists->end);
	vec_deinit(&lists->long_ones);
}

/* One group's values: the short ones in any order, then the long ones in rising order. */
struct times {
	uint32_t *short_ones;
	const struct long_time *long_ones;
	size_t short_count, count;
};

static int64_t time_at(const struct times *times, size_t index)
{
	return index < times->short_count ? times->short_ones[index]
					  : times->long_ones[index - times->short_count].value;
}

/* Moves the values below `bound` to the front, and gives their number. No branch depends on them. */
static size_t partition(uint32_t *values, size_t count, uint64_t bound)
{
	size_t below = 0;
	for (size_t i = 0; i < count; i++) {
		uint32_t value = values[i];
		values[i] = values[below];
		values[below] = value;
		below += value < bound;
	}
	return below;
}

/* The value of this rank among the first `count`, which is left at that index with none greater before it. */
static int64_t select_rank(const struct times *times, size_t count, size_t rank)
{
	uint32_t *values = times->short_ones;
	size_t low = 0, high = MIN(count, times->short_count);
	while (rank < high && rank >= low) {
		/* A pivot from a scattered place keeps sorted and periodic durations linear. */
		uint64_t pivot = values[low + hash_pair(low, high) % (high - low)];
		size_t split = low + partition(values + low, high - low, pivot);
		if (rank < split)
			high = split;
		else if (split > low)
			low = split;
		else
			low += partition(values + low, high - low, pivot + 1);
	}
	return time_at(times, rank);
}

static void describe_ranks(const struct times *times, struct time_stats *stats)
{
	size_t middle = times->count / 2, p99_rank = times->count - 1 - times->count / 100;
	stats->p99 = select_rank(times, times->count, p99_rank);
	int64_t upper = select_rank(times, p99_rank + 1, middle), lower = times->count % 2 ? upper : 0;
	for (size_t i = 0; times->count % 2 == 0 && i < middle; i++)
		lower = MAX(lower, time_at(times, i));
	stats->median = ((double)lower + (double)upper) / 2;
}

/* The sums are integers, so that the order of the calls cannot show in the result. */
static void describe_moments(const struct times *times, struct time_stats *stats)
{
	cost_t sum = 0;
	int64_t min = INT64_MAX, max = 0;
	for (size_t i = 0; i < times->count; i++) {
		int64_t value = time_at(times, i);
		sum += value;
		min = MIN(min, value);
		max = MAX(max, value);
	}
	int64_t centre = (int64_t)(sum / times->count);
	unsigned __int128 squares = 0;
	uint64_t carries = 0;
	for (size_t i = 0; i < times->count; i++) {
		int64_t distance = time_at(times, i) - centre;
		carries += __builtin_add_overflow(squares, (unsigned __int128)((cost_t)distance * distance),
						  &squares);
	}
	double count = (double)times->count, excess = (double)(sum % times->count);
	double variation = ldexp((double)carries, 128) + (double)squares - excess * excess / count;
	stats->min = min;
	stats->max = max;
	stats->mean = (double)sum / count;
	stats->stddev = count > 1 ? sqrt(MAX(variation, 0) / (count - 1)) : 0;
}

static int compare_long_times(const void *left, const void *right, void *context)
{
	(void)context;
	const struct long_time *a = left, *b = right;
	return a->group != b->group ? COMPARE(a->group, b->group) : COMPARE(a->value, b->value);
}

void time_lists_describe(struct time_lists *lists, uint32_t group, struct time_stats *stats)
{
	if (!lists->is_sorted)
		vec_sort(&lists->long_ones, compare_long_times, NULL);
	lists->is_sorted = true;
	vec_reserve(&lists->long_ones, 0);
	const struct long_time *long_ones = lists->long_ones.data;
	size_t first = PARTITION_POINT(i, lists->long_ones.len, long_ones[i].group < group);
	size_t end = PARTITION_POINT(i, lists->long_ones.len, long_ones[i].group <= group);
	size_t short_count = lists->end[group] - lists->begin[group];
	struct times times = {lists->values + lists->begin[group], long_ones + first, short_count,
			      short_count + end - first};
	if (!times.count)
		return;
	describe_moments(&times, stats);
	describe_ranks(&times, stats);
}
