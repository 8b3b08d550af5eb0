#include "analysis/call_stats.h"

#include <math.h>
#include <sys/param.h>

#include "base/map.h"

bool view_may_be_inexact(const struct view *view)
{
	const uint64_t *counters = view->profile->counters;
	return view->is_trace && (counters[COUNTER_OPEN_CALLS] || counters[COUNTER_MISMATCHED_EXITS] ||
				  counters[COUNTER_UNMATCHED_EXITS] || counters[COUNTER_LOST_EVENTS]);
}

/* Reorders `values` so that the one of this rank is in its sorted place, with none greater before it. */
static int64_t select_rank(int64_t *values, size_t count, size_t rank)
{
	ptrdiff_t low = 0, high = (ptrdiff_t)count - 1, wanted = (ptrdiff_t)rank;
	while (low < high) {
		/* A pivot from a scattered place keeps sorted and periodic durations linear. */
		uint64_t scatter = hash_pair((uint64_t)low, (uint64_t)high) % (uint64_t)(high - low + 1);
		int64_t pivot = values[low + (ptrdiff_t)scatter];
		ptrdiff_t left = low, right = high;
		while (left <= right) {
			while (values[left] < pivot)
				left++;
			while (values[right] > pivot)
				right--;
			if (left <= right) {
				int64_t moved = values[left];
				values[left++] = values[right];
				values[right--] = moved;
			}
		}
		if (right < wanted)
			low = left;
		if (wanted < left)
			high = right;
	}
	return values[rank];
}

static void describe_ranks(int64_t *values, size_t count, struct time_stats *stats)
{
	size_t p99_rank = count - 1 - count / 100, middle = count / 2;
	stats->p99 = select_rank(values, count, p99_rank);
	int64_t upper = select_rank(values, p99_rank + 1, middle), lower = count % 2 ? upper : 0;
	for (size_t i = 0; count % 2 == 0 && i < middle; i++)
		lower = MAX(lower, values[i]);
	stats->median = ((double)lower + (double)upper) / 2;
}

/* All but the total. The sums are integers, so that the order of the calls cannot show in the result. */
static void describe(int64_t *values, size_t count, struct time_stats *stats)
{
	cost_t sum = 0;
	stats->min = INT64_MAX;
	for (size_t i = 0; i < count; i++) {
		sum += values[i];
		stats->min = MIN(stats->min, values[i]);
		stats->max = MAX(stats->max, values[i]);
	}
	stats->mean = (double)sum / (double)count;
	int64_t centre = (int64_t)(sum / count);
	unsigned __int128 squares = 0;
	uint64_t carries = 0;
	for (size_t i = 0; i < count; i++) {
		int64_t distance = values[i] - centre;
		carries += __builtin_add_overflow(squares, (cost_t)distance * distance, &squares);
	}
	double excess = (double)(sum % count);
	double variation = ldexp((double)carries, 128) + (double)squares - excess * excess / (double)count;
	stats->stddev = count > 1 ? sqrt(MAX(variation, 0) / (double)(count - 1)) : 0;
	describe_ranks(values, count, stats);
}

static void add_to_totals(void *context, const struct shown_call *call)
{
	struct call_stats *stats = (struct call_stats *)context + call->group;
	stats->calls++;
	stats->duration.total += call->nested ? 0 : call->duration;
	stats->self.total += call->self;
	stats->duration.inexact |= call->inexact;
	stats->self.inexact |= call->inexact_self;
}

/* One measure of every call, group after group. */
struct gathering {
	int64_t *values;
	size_t *next; /* for each group, where its next value goes */
	bool of_self;
};

static void gather(void *context, const struct shown_call *call)
{
	struct gathering *gathering = context;
	gathering->values[gathering->next[call->group]++] = gathering->of_self ? call->self : call->duration;
}

static void describe_groups(const struct view *view, const struct call_grouping *grouping, bool of_self,
			    struct call_stats *stats)
{
	AUTO(free) size_t *next = xcalloc(grouping->count, sizeof *next);
	size_t count = 0;
	for (size_t i = 0; i < grouping->count; i++) {
		next[i] = count;
		count += stats[i].calls;
	}
	AUTO(free) int64_t *values = xreallocarray(NULL, count, sizeof *values);
	call_walk(view, grouping, gather, &(struct gathering){values, next, of_self});
	for (size_t i = 0; i < grouping->count; i++)
		if (stats[i].calls)
			describe(values + next[i] - stats[i].calls, stats[i].calls,
				 of_self ? &stats[i].self : &stats[i].duration);
}

struct call_stats *call_stats_create(const struct view *view, const struct call_grouping *grouping)
{
	struct call_stats *stats = xcalloc(grouping->count, sizeof *stats);
	call_walk(view, grouping, add_to_totals, stats);
	describe_groups(view, grouping, false, stats);
	describe_groups(view, grouping, true, stats);
	/* A loss names no thread or function, so no group can be sure to have all its calls. */
	for (size_t i = 0; view->profile->counters[COUNTER_LOST_EVENTS] && i < grouping->count; i++)
		stats[i].inexact_count = stats[i].duration.inexact = stats[i].self.inexact = true;
	return stats;
}

static uint32_t look_up_group(const void *context, uint32_t thread, uint32_t stack)
{
	return map_get(context, id_pair(thread, stack));
}

struct call_stats *call_stats_by_tally(const struct view *view, const uint32_t *group_of_tally, size_t count)
{
	SCOPED(map_deinit) struct map groups = {0};
	for (size_t i = 0; i < view->tallies.len; i++) {
		const struct tally *tally = &view->tallies.data[i];
		if (group_of_tally[i] != NO_ID)
			*map_slot(&groups, id_pair(tally->thread, tally->stack)) = group_of_tally[i];
	}
	return call_stats_create(view, &(struct call_grouping){look_up_group, &groups, count});
}

uint64_t histogram_bucket_start(size_t bucket)
{
	if (!bucket)
		return 0;
	uint64_t start = (uint64_t[]){1, 2, 5}[(bucket - 1) % 3];
	for (size_t decade = (bucket - 1) / 3; decade; decade--)
		start *= 10;
	return start;
}

static bool is_slower(const struct shown_call *a, const struct shown_call *b)
{
	if (a->duration != b->duration)
		return a->duration > b->duration;
	return a->start != b->start ? a->start < b->start : a->thread < b->thread;
}

static void add_to_spread(void *context, const struct shown_call *call)
{
	struct call_spread *spread = context;
	size_t end =
		PARTITION_POINT(i, HISTOGRAM_BUCKETS, histogram_bucket_start(i) <= (uint64_t)call->duration);
	spread->histogram[end - 1]++;
	spread->first_bucket = spread->end_bucket ? MIN(spread->first_bucket, end - 1) : end - 1;
	spread->end_bucket = MAX(spread->end_bucket, end);

	size_t place = PARTITION_POINT(i, spread->slowest_count, is_slower(&spread->slowest[i], call));
	if (place == SLOWEST_CALLS)
		return;
	spread->slowest_count += spread->slowest_count < SLOWEST_CALLS;
	memmove(spread->slowest + place + 1, spread->slowest + place,
		(spread->slowest_count - 1 - place) * sizeof *call);
	spread->slowest[place] = *call;
}

void call_spread_init(struct call_spread *spread, const struct view *view,
		      const struct call_grouping *grouping)
{
	*spread = (struct call_spread){0};
	call_walk(view, grouping, add_to_spread, spread);
}
