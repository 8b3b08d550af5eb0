#include "capture/perf/handler.h"

#include <sys/param.h>

#include "capture/stream/kernel_path.h"

#define LONGEST_TICK_NS 10000000

static uint32_t make_metric(struct builder *builder, const char *name, const struct event *event)
{
	return builder_metric(builder, str_from(name),
			      event_is_clock(event) ? STR(UNIT_NANOSECONDS) : STR("events"), METRIC_SAMPLED);
}

/* Of the hundreds of tracepoints that a wildcard may match, only those that fire get a metric. Its own metric
 * has them all, and is the one shown. */
static uint32_t wildcard_metric(struct builder *builder, const struct event *event)
{
	return builder_metric_traits(builder, make_metric(builder, event->tracepoint.wildcard, event),
				     METRIC_DERIVED);
}

/* A clock is exact, so it goes before cycles. */
static uint32_t find_cpu_event(const event_vec *events)
{
	uint32_t found = NO_ID;
	for (uint32_t i = 0; i < events->len; i++) {
		const struct event *event = &events->data[i];
		if (event_is_clock(event) && !event->attr.exclude_user)
			return i;
		if (event_is_cycles(event) && !event->attr.exclude_user && found == NO_ID)
			found = i;
	}
	return found;
}

static void mark_cpu_time(struct perf_handler *handler)
{
	struct builder *builder = handler->recording->builder;
	vec_foreach (event, handler->opened->events)
		builder->profile->user_only |= event->lost_kernel;
	if (handler->cpu_event == NO_ID)
		return;
	const struct event *event = &handler->opened->events->data[handler->cpu_event];
	builder->profile->user_only |= event->attr.exclude_kernel;
	builder_property(builder, STR(PROPERTY_SAMPLING),
			 event->on_whole_cpus ? STR(SAMPLED_PER_CPU) : STR(SAMPLED_PER_TASK));
	builder_metric_traits(builder, handler->metrics.data[handler->cpu_event], METRIC_CPU_TIME);
	if (handler->wall_clock == handler->cpu_event)
		builder_metric_traits(builder, handler->waits.wall_metric, METRIC_CPU_TIME);
}

void perf_handler_init(struct perf_handler *handler, struct recording *recording,
		       const struct open_events *opened)
{
	*handler = (struct perf_handler){.recording = recording,
					 .opened = opened,
					 .wall_clock = NO_ID,
					 .cpu_event = find_cpu_event(opened->events)};
	struct builder *builder = recording->builder;
	uint32_t clock = NO_ID;
	vec_foreach (event, opened->events) {
		bool has_metric = event->role == ROLE_SAMPLES && !event->tracepoint.wildcard;
		uint32_t index = vec_push(&handler->metrics,
					  has_metric ? make_metric(builder, event->name, event) : NO_ID);
		if (event->tracepoint.wildcard)
			wildcard_metric(builder, event);
		if (event->tracepoint.wildcard && !index)
			builder->profile->preferred_metric =
				builder_string(builder, str_from(event->tracepoint.wildcard));
		if (event_is_clock(event) && clock == NO_ID)
			clock = index;
		if (event->role == ROLE_WAITS) {
			handler->wall_clock = clock;
			waits_init(&handler->waits, builder, recording->resolver);
		}
	}
	mark_cpu_time(handler);
	if (!recording->bpf)
		bystanders_init(&handler->bystanders);
}

void perf_handler_deinit(struct perf_handler *handler)
{
	vec_deinit(&handler->metrics);
	vec_deinit(&handler->lacks_stacks);
	bystanders_deinit(&handler->bystanders);
	vec_deinit(&handler->throttled_since);
	map_deinit(&handler->kernel_addresses);
}

void perf_handler_add_member(struct perf_handler *handler, int32_t pid)
{
	*map_slot(&handler->recording->members, (uint32_t)pid) = true;
	if (handler->recording->bpf)
		bpf_engine_add_member(handler->recording->bpf, pid);
}

/* Of the open events for one event and CPU that reach a thread, the first to deliver is the one that counts.
 */
static bool is_duplicate(const struct perf_handler *handler, struct live_thread *thread,
			 const struct open_event *one)
{
	if (!handler->opened->may_overlap || !thread || one->tid == ANY_THREAD)
		return false;
	vec_foreach (index, &thread->opened) {
		const struct open_event *chosen = &handler->opened->each.data[*index];
		if (chosen->event == one->event && chosen->cpu == one->cpu)
			return chosen != one;
	}
	vec_push(&thread->opened, one - handler->opened->each.data);
	return false;
}

static uint32_t labels_of(struct builder *builder, const struct event *event, const struct record *record)
{
	const struct tracepoint *tracepoint = &event->tracepoint;
	struct label name = {0};
	if (tracepoint->wildcard)
		name = label_text(builder_string(builder, STR("event")),
				  builder_string(builder, str_from(event->name)));
	if (!tracepoint->fields)
		return name.name ? builder_labels(builder, &name, 1) : 0;
	return tracepoint_fields_labels(tracepoint->fields, builder, record->payloads[PAYLOAD_TRACEPOINT],
					name.name ? &name : NULL);
}

/* A counter's interrupt comes late, perhaps after the thread has entered or left the kernel. An event of only
 * one side must not be charged to the other. */
static void undo_skid(struct builder *builder, const struct event *event, struct raw_sample *sample)
{
	if (!event_is_hardware(event))
		return;
	if (event->attr.exclude_kernel)
		sample->kernel.len = 0;
	if (event->attr.exclude_user && !sample->kernel.len)
		sample->leaf_marker = builder_named_frame(builder, STR("[return from kernel]"), FRAME_KERNEL);
}

/* The kernel still gives the registers of a program whose memory it has taken away. */
static void drop_gone_stack(struct perf_handler *handler, struct raw_sample *sample)
{
	struct recording *recording = handler->recording;
	if (!sample->snapshot || sample->snapshot->piece_count || !sample->kernel.len)
		return;
	if (kernel_path_read(recording->resolver, recording->builder->profile, &handler->kernel_addresses,
			     sample->kernel)
		    .activities &
	    IN_TEARDOWN) {
		sample->snapshot = NULL;
		sample->end = END_KERNEL_ONLY;
	}
}

/* `stack` is NULL if it was lost. */
static void add_sample(struct perf_handler *handler, const struct open_event *one,
		       const struct record *record, const struct record *stack)
{
	struct recording *recording = handler->recording;
	const struct event *event = event_of(handler->opened, one);
	uint32_t *metric = &handler->metrics.data[one->event];
	if (*metric == NO_ID)
		*metric = make_metric(recording->builder, event->name, event);
	uint64_t period =
		event->attr.sample_type & PERF_SAMPLE_PERIOD ? record->period : event->attr.sample_period;
	struct raw_sample sample = {.pid = record->pid,
				    .tid = record->tid,
				    .time = record->time,
				    .weight = (int64_t)(period * (1 + record->passed_over)),
				    .metric = *metric,
				    .cpu = record->cpu,
				    .labels = labels_of(recording->builder, event, record),
				    .kernel = record->kernel,
				    .end = END_NO_USER_STACK};
	if (stack)
		record_lend_user_stack(stack, &sample);
	drop_gone_stack(handler, &sample);
	undo_skid(recording->builder, event, &sample);
	enum stack_end end = resolver_add_sample(recording->resolver, &sample);
	if (one->event == handler->wall_clock)
		resolver_repeat_sample(recording->resolver, handler->waits.wall_metric, sample.weight);
	if (event->tracepoint.wildcard)
		resolver_repeat_sample(recording->resolver, wildcard_metric(recording->builder, event),
				       sample.weight);
	if (handler->cpu_event != NO_ID && *metric == handler->metrics.data[handler->cpu_event]) {
		handler->cpu_samples += 1 + record->passed_over;
		handler->cpu_weight += (uint64_t)sample.weight;
	}
	if (stack && stack->guessed_bytes && (end == END_COPY_EXHAUSTED || end == END_JOINED))
		bpf_engine_reach_beyond(recording->bpf, stack->guessed_bytes);
	recording->wants_haste |= !recording->bpf && (end == END_COPY_EXHAUSTED || end == END_UNREADABLE);
	recording->builder->profile->counters[COUNTER_THINNED] += record->passed_over;
}

static bool *lacks_stacks(struct perf_handler *handler, uint32_t cpu)
{
	if (cpu >= handler->lacks_stacks.len)
		vec_resize(&handler->lacks_stacks, cpu + 1, 0);
	return &handler->lacks_stacks.data[cpu];
}

/* A hit that a filter drops leaves its stack behind, which must not pass for that of a later hit whose own
 * was lost. The first loss on a CPU is always announced. */
static void take_tracepoint_stack(struct perf_handler *handler, struct live_thread *thread,
				  struct record **record)
{
	*lacks_stacks(handler, (*record)->cpu) = (*record)->end == END_NO_USER_STACK;
	if (thread) {
		free(thread->tracepoint_stack);
		thread->tracepoint_stack = TAKE(*record);
	}
}

/* Leaves `*record` NULL if it keeps it. */
static void take_sample(struct perf_handler *handler, struct live_thread *thread, struct record **record)
{
	const struct open_event *one = open_events_find(handler->opened, (*record)->event_id);
	if (!one || handler->awaits_exec || is_duplicate(handler, thread, one))
		return;
	const struct event *event = event_of(handler->opened, one);
	if (event->role == ROLE_WAITS) {
		if (thread)
			waits_keep_stack(thread, TAKE(*record));
	} else if (event->stack_source != STACK_FROM_BPF_TRACEPOINT) {
		add_sample(handler, one, *record, *record);
	} else {
		AUTO(free) struct record *stack = thread ? TAKE(thread->tracepoint_stack) : NULL;
		add_sample(handler, one, *record, *lacks_stacks(handler, (*record)->cpu) ? NULL : stack);
	}
}

/* The BPF program knows already, unless the parent became a member just after the fork. */
static void inherit_membership(struct perf_handler *handler, int32_t pid, int32_t parent)
{
	struct recording *recording = handler->recording;
	if (!recording->has_members)
		return;
	if (recording_wants(recording, parent))
		perf_handler_add_member(handler, pid);
	else if (recording_wants(recording, pid) && !threads_find(&recording->threads, pid))
		*map_slot(&recording->members, (uint32_t)pid) = false;
}

static void count_task(struct perf_handler *handler)
{
	if (handler->cpu_event != NO_ID && !handler->opened->events->data[handler->cpu_event].on_whole_cpus)
		handler->recording->builder->profile->counters[COUNTER_NEW_TASKS]++;
}

static void take_fork_or_exit(struct perf_handler *handler, const struct perf_record *side_band)
{
	struct cursor body = side_band->body;
	int32_t pid = (int32_t)cursor_u32(&body), parent = (int32_t)cursor_u32(&body);
	int32_t tid = (int32_t)cursor_u32(&body);
	if (side_band->type == PERF_RECORD_FORK && pid != parent)
		inherit_membership(handler, pid, parent);
	if (pid == tid)
		bystanders_set(&handler->bystanders, pid,
			       side_band->type == PERF_RECORD_FORK &&
				       !recording_wants(handler->recording, pid));
	if (!tid || !recording_wants(handler->recording, pid))
		return;
	if (side_band->type == PERF_RECORD_FORK) {
		threads_start(&handler->recording->threads, pid, tid);
		count_task(handler);
	} else {
		threads_exit(&handler->recording->threads, tid);
	}
	perf_record_apply(side_band, handler->recording->resolver);
}

/* A throttled counter stands still until the next tick, so nothing else tells how much it missed. */
static void take_throttle(struct perf_handler *handler, const struct record *record)
{
	bool stops = record->side_band.type == PERF_RECORD_THROTTLE;
	handler->recording->builder->profile->counters[COUNTER_THROTTLED] += stops;
	const struct open_event *one = open_events_find(handler->opened, record->event_id);
	if (!one || one->event != handler->cpu_event)
		return;
	if (one->cpu >= handler->throttled_since.len)
		vec_resize(&handler->throttled_since, one->cpu + 1, 0);
	int64_t *since = &handler->throttled_since.data[one->cpu];
	if (!stops && *since)
		handler->throttled_ns += (uint64_t)MIN(record->time - *since, LONGEST_TICK_NS);
	*since = stops && recording_wants(handler->recording, record->pid) ? record->time : 0;
}

static void take_side_band(struct perf_handler *handler, struct live_thread *thread,
			   const struct record *record)
{
	struct cursor body = record->side_band.body;
	switch (record->side_band.type) {
	case PERF_RECORD_LOST:
		cursor_skip(&body, sizeof(uint64_t)); /* the event's id */
		handler->announced_losses += cursor_u64(&body);
		return;
	case PERF_RECORD_THROTTLE:
	case PERF_RECORD_UNTHROTTLE:
		take_throttle(handler, record);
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
		handler->awaits_exec = false;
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
	} else if ((*record)->kind == RECORD_STACK) {
		take_tracepoint_stack(handler, thread, record);
	}
}
