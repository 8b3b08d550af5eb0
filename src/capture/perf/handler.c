#include "capture/perf/handler.h"

void perf_handler_init(struct perf_handler *handler, struct recording *recording,
		       const struct open_events *opened)
{
	*handler = (struct perf_handler){.recording = recording, .opened = opened, .wall_clock = NO_ID};
	struct builder *builder = recording->builder;
	uint32_t clock = NO_ID;
	vec_foreach (event, opened->events) {
		uint32_t metric = NO_ID;
		if (event->role == ROLE_SAMPLES)
			metric = builder_metric(builder, str_from(event->name),
						event_is_clock(event) ? STR(UNIT_NANOSECONDS) : STR("events"),
						METRIC_SAMPLED);
		uint32_t index = vec_push(&handler->metrics, metric);
		if (event_is_clock(event) && clock == NO_ID)
			clock = index;
		if (event->role == ROLE_WAITS) {
			handler->wall_clock = clock;
			waits_init(&handler->waits, builder, recording->resolver);
		}
	}
}

void perf_handler_deinit(struct perf_handler *handler)
{
	vec_deinit(&handler->metrics);
}

/* Of the open events for one event and CPU that reach a thread, the first to deliver is the one that counts.
 */
static bool is_duplicate(const struct perf_handler *handler, struct live_thread *thread,
			 const struct open_event *one)
{
	if (!handler->opened->may_overlap || !thread)
		return false;
	vec_foreach (index, &thread->opened) {
		const struct open_event *chosen = &handler->opened->each.data[*index];
		if (chosen->event == one->event && chosen->cpu == one->cpu)
			return chosen != one;
	}
	vec_push(&thread->opened, one - handler->opened->each.data);
	return false;
}

static void add_sample(struct perf_handler *handler, const struct open_event *one,
		       const struct record *record, const struct record *stack)
{
	const struct perf_event_attr *attr = &event_of(handler->opened, one)->attr;
	uint64_t period = attr->sample_type & PERF_SAMPLE_PERIOD ? record->period : attr->sample_period;
	struct raw_sample sample = {.pid = record->pid,
				    .tid = record->tid,
				    .time = record->time,
				    .weight = (int64_t)(period * (1 + record->passed_over)),
				    .metric = handler->metrics.data[one->event],
				    .cpu = record->cpu,
				    .kernel = record->kernel};
	record_lend_user_stack(stack, &sample);
	enum stack_end end = resolver_add_sample(handler->recording->resolver, &sample);
	if (one->event == handler->wall_clock)
		resolver_repeat_sample(handler->recording->resolver, handler->waits.wall_metric,
				       sample.weight);
	if (stack->guessed_bytes && (end == END_COPY_EXHAUSTED || end == END_JOINED))
		bpf_engine_reach_beyond(handler->recording->bpf, stack->guessed_bytes);
	handler->recording->wants_haste |= end == END_COPY_EXHAUSTED || end == END_UNREADABLE;
	handler->recording->builder->profile->counters[COUNTER_THINNED] += record->passed_over;
}

/* Leaves `*record` NULL if it keeps it. */
static void take_sample(struct perf_handler *handler, struct live_thread *thread, struct record **record)
{
	const struct open_event *one = open_events_find(handler->opened, (*record)->event_id);
	if (!one || is_duplicate(handler, thread, one))
		return;
	const struct event *event = event_of(handler->opened, one);
	if (event->role == ROLE_WAITS) {
		if (thread)
			waits_keep_stack(thread, TAKE(*record));
	} else if (event->stack_source != STACK_FROM_BPF_TRACEPOINT) {
		add_sample(handler, one, *record, *record);
	} else {
		/* Without its stack, the sample has been counted as lost. */
		AUTO(free) struct record *stack = thread ? TAKE(thread->tracepoint_stack) : NULL;
		if (stack)
			add_sample(handler, one, *record, stack);
	}
}

static void inherit_membership(struct recording *recording, int32_t pid, int32_t parent)
{
	bool is_member = recording_wants(recording, parent);
	if (recording->has_members && (is_member || recording_wants(recording, pid)))
		*map_slot(&recording->members, (uint32_t)pid) = is_member;
}

static void take_fork_or_exit(struct perf_handler *handler, const struct perf_record *side_band)
{
	struct cursor body = side_band->body;
	int32_t pid = (int32_t)cursor_u32(&body), parent = (int32_t)cursor_u32(&body);
	int32_t tid = (int32_t)cursor_u32(&body);
	if (side_band->type == PERF_RECORD_FORK)
		inherit_membership(handler->recording, pid, parent);
	if (!tid || !recording_wants(handler->recording, pid))
		return;
	if (side_band->type == PERF_RECORD_FORK)
		threads_start(&handler->recording->threads, pid, tid);
	else
		threads_exit(&handler->recording->threads, tid);
	perf_record_apply(side_band, handler->recording->resolver);
}

static void take_side_band(struct perf_handler *handler, struct live_thread *thread,
			   const struct record *record)
{
	struct cursor body = record->side_band.body;
	switch (record->side_band.type) {
	case PERF_RECORD_LOST:
		cursor_skip(&body, sizeof(uint64_t)); /* the event's id */
		handler->lost += cursor_u64(&body);
		return;
	case PERF_RECORD_LOST_SAMPLES:
		handler->lost_by_hardware += cursor_u64(&body);
		return;
	case PERF_RECORD_THROTTLE:
		handler->recording->builder->profile->counters[COUNTER_THROTTLED]++;
		return;
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		if (thread)
			waits_switch(&handler->waits, thread, record);
		return;
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		take_fork_or_exit(handler, &record->side_band);
		return;
	default:
		if (!record->tid || !recording_wants(handler->recording, record->pid))
			return;
		/* A command's first exec, or an exec by which a thread takes over its leader's id. */
		if (!thread && record->side_band.type == PERF_RECORD_COMM)
			threads_start(&handler->recording->threads, record->pid, record->tid);
		perf_record_apply(&record->side_band, handler->recording->resolver);
	}
}

void perf_handler_take(struct perf_handler *handler, struct record **record)
{
	struct live_thread *thread = threads_find(&handler->recording->threads, (*record)->tid);
	if ((*record)->kind == RECORD_SIDE_BAND) {
		take_side_band(handler, thread, *record);
	} else if ((*record)->kind == RECORD_SAMPLE && recording_wants(handler->recording, (*record)->pid)) {
		take_sample(handler, thread, record);
	} else if ((*record)->kind == RECORD_STACK && thread) {
		free(thread->tracepoint_stack);
		thread->tracepoint_stack = TAKE(*record);
	}
}
