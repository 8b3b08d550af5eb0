#include "analysis/calls/call_stats.h"

#include <sys/param.h>

#include "base/map.h"
#include "base/parallel.h"

bool view_may_be_inexact(const struct view *view)
{
	const uint64_t *counters = view->profile->counters;
	return view->is_trace && (counters[COUNTER_OPEN_CALLS] || counters[COUNTER_MISMATCHED_EXITS] ||
				  counters[COUNTER_UNMATCHED_EXITS] || counters[COUNTER_LOST_EVENTS]);
}

struct gathering {
	struct call_stats *stats;
	size_t count;
	struct time_lists durations, self_times;
};

static void gathering_init(struct gathering *gathering, const struct view *view,
			   const struct call_grouping *grouping)
{
	AUTO(free) size_t *sizes = xcalloc(grouping->count, sizeof *sizes);
	vec_foreach (tally, &view->tallies) {
		uint32_t group = tally->calls
					 ? grouping->group_of(grouping->context, tally->thread, tally->stack)
					 : NO_ID;
		if (group != NO_ID)
			sizes[group] += tally->calls;
	}
	gathering->count = grouping->count;
	gathering->stats = xcalloc(grouping->count, sizeof *gathering->stats);
	time_lists_init(&gathering->durations, sizes, grouping->count);
	time_lists_init(&gathering->self_times, sizes, grouping->count);
}

static void gathering_deinit(struct gathering *gathering)
{
	free(gathering->stats);
	time_lists_deinit(&gathering->durations);
	time_lists_deinit(&gathering->self_times);
}

static void gather(void *context, const struct shown_call *call)
{
	struct gathering *gathering = context;
	struct call_stats *stats = &gathering->stats[call->group];
	stats->calls++;
	stats->duration.total += call->nested ? 0 : call->duration;
	stats->duration.inexact |= call->inexact;
	stats->self.total += call->self;
	stats->self.inexact |= call->inexact_self;
	time_lists_add(&gathering->durations, call->group, call->duration);
	time_lists_add(&gathering->self_times, call->group, call->self);
}

static void describe(void *context, size_t of_self)
{
	struct gathering *gathering = context;
	for (uint32_t group = 0; group < gathering->count; group++) {
		struct call_stats *stats = &gathering->stats[group];
		time_lists_describe(of_self ? &gathering->self_times : &gathering->durations, group,
				    of_self ? &stats->self : &stats->duration);
	}
}

struct call_stats *call_stats_create(const struct view *view, const struct call_grouping *grouping)
{
	SCOPED(gathering_deinit) struct gathering gathering;
	gathering_init(&gathering, view, grouping);
	call_walk(view, grouping, gather, &gathering);
	parallel_for(2, describe, &gathering);
	if (!view->profile->counters[COUNTER_LOST_EVENTS])
		return TAKE(gathering.stats);
	/* A loss names no thread or function, so no group can be sure to have all its calls. */
	for (size_t group = 0; group < grouping->count; group++) {
		struct call_stats *stats = &gathering.stats[group];
		stats->inexact_count = stats->duration.inexact = stats->self.inexact = true;
	}
	return TAKE(gathering.stats);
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
