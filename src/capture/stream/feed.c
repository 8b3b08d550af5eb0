#include "capture/stream/feed.h"

void feed_init(struct feed *feed, struct builder *builder, struct resolver *resolver, const struct taps *taps,
	       struct bpf_engine *bpf)
{
	*feed = (struct feed){
		.builder = builder, .resolver = resolver, .taps = taps, .bpf = bpf, .wall_clock = NO_ID};
	uint32_t clock = NO_ID;
	vec_foreach (event, taps->events) {
		uint32_t metric = NO_ID;
		if (event->role == ROLE_SAMPLES)
			metric = builder_metric(builder, str_from(event->name),
						event_is_clock(event) ? STR(UNIT_NANOSECONDS) : STR("events"),
						METRIC_SAMPLED);
		uint32_t index = vec_push(&feed->metrics, metric);
		if (event_is_clock(event) && clock == NO_ID)
			clock = index;
		if (event->role == ROLE_WAITS) {
			feed->wall_clock = clock;
			waits_init(&feed->waits, builder, resolver);
		}
	}
}

void feed_deinit(struct feed *feed)
{
	vec_deinit(&feed->metrics);
	threads_deinit(&feed->threads);
	map_deinit(&feed->members);
}

void feed_set_member(struct feed *feed, int32_t pid, bool is_member)
{
	if (!feed->has_members)
		return;
	*map_slot(&feed->members, (uint32_t)pid) = is_member;
	if (is_member && feed->bpf)
		bpf_engine_add_member(feed->bpf, pid);
}

static bool is_wanted(const struct feed *feed, int32_t pid)
{
	return !feed->has_members || map_get(&feed->members, (uint32_t)pid) == true;
}

/* Of the taps for one event and CPU that reach a thread, the first to deliver is the one that counts. */
static bool is_duplicate(const struct feed *feed, struct live_thread *thread, const struct tap *tap)
{
	if (!feed->taps->may_overlap || !thread)
		return false;
	vec_foreach (index, &thread->taps) {
		const struct tap *chosen = &feed->taps->each.data[*index];
		if (chosen->event == tap->event && chosen->cpu == tap->cpu)
			return chosen != tap;
	}
	vec_push(&thread->taps, tap - feed->taps->each.data);
	return false;
}

static void add_sample(struct feed *feed, const struct tap *tap, const struct record *record,
		       const struct record *stack)
{
	const struct perf_event_attr *attr = &tap_event(feed->taps, tap)->attr;
	uint64_t period = attr->sample_type & PERF_SAMPLE_PERIOD
				  ? record->period
				  : attr->sample_period * (1 + record->passed_over);
	struct raw_sample sample = {.pid = record->pid,
				    .tid = record->tid,
				    .time = record->time,
				    .weight = (int64_t)period,
				    .metric = feed->metrics.data[tap->event],
				    .cpu = record->cpu,
				    .kernel = record->kernel};
	record_lend_user_stack(stack, &sample);
	enum stack_end end = resolver_add_sample(feed->resolver, &sample);
	if (tap->event == feed->wall_clock)
		resolver_repeat_sample(feed->resolver, feed->waits.wall_metric, sample.weight);
	if (stack->guessed_bytes && (end == END_COPY_EXHAUSTED || end == END_JOINED))
		bpf_engine_reach_beyond(feed->bpf, stack->guessed_bytes);
	feed->missed_joins += end == END_COPY_EXHAUSTED || end == END_UNREADABLE;
	feed->builder->profile->counters[COUNTER_THINNED] += record->passed_over;
}

/* Leaves `*record` NULL if it keeps it. */
static void take_sample(struct feed *feed, struct live_thread *thread, struct record **record)
{
	const struct tap *tap = taps_find(feed->taps, (*record)->event_id);
	if (!tap || is_duplicate(feed, thread, tap))
		return;
	const struct event *event = tap_event(feed->taps, tap);
	if (event->role == ROLE_WAITS) {
		if (thread)
			waits_keep_stack(thread, TAKE(*record));
	} else if (event->stack_source != STACK_FROM_BPF_TRACEPOINT) {
		add_sample(feed, tap, *record, *record);
	} else {
		/* Without its stack, the sample has been counted as lost. */
		AUTO(free) struct record *stack = thread ? TAKE(thread->tracepoint_stack) : NULL;
		if (stack)
			add_sample(feed, tap, *record, stack);
	}
}

static void take_fork_or_exit(struct feed *feed, const struct perf_record *notice)
{
	struct cursor body = notice->body;
	int32_t pid = (int32_t)cursor_u32(&body), parent = (int32_t)cursor_u32(&body);
	int32_t tid = (int32_t)cursor_u32(&body);
	if (notice->type == PERF_RECORD_FORK)
		feed_set_member(feed, pid, is_wanted(feed, parent));
	if (!tid || !is_wanted(feed, pid))
		return;
	if (notice->type == PERF_RECORD_FORK)
		threads_start(&feed->threads, pid, tid);
	else
		threads_exit(&feed->threads, tid);
	perf_record_apply(notice, feed->resolver);
}

static void take_notice(struct feed *feed, struct live_thread *thread, const struct record *record)
{
	struct cursor body = record->notice.body;
	switch (record->notice.type) {
	case PERF_RECORD_LOST:
		cursor_skip(&body, sizeof(uint64_t)); /* the event's id */
		feed->lost += cursor_u64(&body);
		return;
	case PERF_RECORD_LOST_SAMPLES:
		feed->lost_by_hardware += cursor_u64(&body);
		return;
	case PERF_RECORD_THROTTLE:
		feed->builder->profile->counters[COUNTER_THROTTLED]++;
		return;
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		if (thread)
			waits_switch(&feed->waits, thread, record);
		return;
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		take_fork_or_exit(feed, &record->notice);
		return;
	default:
		if (!record->tid || !is_wanted(feed, record->pid))
			return;
		/* A command's first exec, or an exec by which a thread takes over its leader's id. */
		if (!thread && record->notice.type == PERF_RECORD_COMM)
			threads_start(&feed->threads, record->pid, record->tid);
		perf_record_apply(&record->notice, feed->resolver);
	}
}

void feed_record(struct feed *feed, struct record *record)
{
	struct live_thread *thread = threads_find(&feed->threads, record->tid);
	if (record->kind == RECORD_NOTICE) {
		take_notice(feed, thread, record);
	} else if (record->kind == RECORD_SAMPLE && is_wanted(feed, record->pid)) {
		take_sample(feed, thread, &record);
	} else if (record->kind == RECORD_STACK && thread) {
		free(thread->tracepoint_stack);
		thread->tracepoint_stack = TAKE(record);
	}
	free(record);
}
