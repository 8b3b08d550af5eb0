#include "profile/building/call_builder.h"

#include <inttypes.h>
#include <sys/param.h>

/* Only an exit that does not match asks which labels are running. So calls enter `open_counts` when that
 * question comes, which costs a balanced trace nothing and a deep, unbalanced one no repeated search. */
struct running_calls {
	VEC(size_t) calls; /* outermost first */
	size_t indexed;	   /* how many of them are in `open_counts` */
	int64_t now;
};

struct lost_span {
	int64_t from, to;
};

void call_builder_init(struct call_builder *calls, struct builder *builder)
{
	*calls = (struct call_builder){
		.builder = builder, .first_call = builder->profile->calls.len, .latest = NO_TIME};
	stacks_init(&calls->paths);
}

void call_builder_deinit(struct call_builder *calls)
{
	if (calls->builder)
		calls->builder->profile->calls.len = calls->first_call;
	vec_foreach (running, &calls->threads)
		vec_deinit(&running->calls);
	vec_deinit(&calls->threads);
	stacks_deinit(&calls->paths);
	map_deinit(&calls->open_counts);
	vec_deinit(&calls->losses);
}

void call_builder_extend(struct call_builder *calls, int64_t time)
{
	calls->latest = MAX(calls->latest, time);
}

/* The thread's running calls, with its clock moved on to `time`. */
static struct running_calls *advance(struct call_builder *calls, uint32_t thread, int64_t time)
{
	while (calls->threads.len <= thread)
		vec_push(&calls->threads, (struct running_calls){.now = NO_TIME});
	struct running_calls *running = &calls->threads.data[thread];
	running->now = MAX(running->now, time);
	call_builder_extend(calls, time);
	return running;
}

static struct call *running_call(const struct call_builder *calls, const struct running_calls *running,
				 size_t depth)
{
	return &calls->builder->profile->calls.data[running->calls.data[depth]];
}

static struct call *innermost(const struct call_builder *calls, const struct running_calls *running)
{
	return running_call(calls, running, running->calls.len - 1);
}

static uint32_t label_of(const struct call_builder *calls, const struct call *call)
{
	return calls->paths.data[call->stack].frame;
}

static uint32_t *open_count(struct call_builder *calls, uint32_t thread, uint32_t label)
{
	uint32_t *count = map_slot(&calls->open_counts, id_pair(thread, label));
	if (*count == NO_ID)
		*count = 0;
	return count;
}

static void end_innermost(struct call_builder *calls, struct running_calls *running, unsigned flags)
{
	struct call *call = innermost(calls, running);
	/* Times so far apart that this wraps are left for the profile's validation to refuse. */
	call->duration = (int64_t)((uint64_t)running->now - (uint64_t)call->start);
	call->flags |= flags;
	if (running->indexed == running->calls.len) {
		--*open_count(calls, call->thread, label_of(calls, call));
		running->indexed--;
	}
	running->calls.len--;
}

void call_builder_enter(struct call_builder *calls, uint32_t thread, int64_t time, uint32_t label)
{
	struct running_calls *running = advance(calls, thread, time);
	uint32_t caller = running->calls.len ? innermost(calls, running)->stack : EMPTY_STACK;
	struct call call = {
		.start = running->now, .stack = stacks_add(&calls->paths, caller, label), .thread = thread};
	size_t index = vec_push(&calls->builder->profile->calls, call);
	vec_push(&running->calls, index);
}

bool call_builder_is_running(struct call_builder *calls, uint32_t thread, uint32_t label)
{
	struct running_calls *running = advance(calls, thread, NO_TIME);
	if (!running->calls.len)
		return false;
	if (label == INNERMOST_CALL || label == label_of(calls, innermost(calls, running)))
		return true;
	for (; running->indexed < running->calls.len; running->indexed++)
		++*open_count(calls, thread, label_of(calls, running_call(calls, running, running->indexed)));
	return *open_count(calls, thread, label) > 0;
}

size_t call_builder_depth(const struct call_builder *calls, uint32_t thread)
{
	return thread < calls->threads.len ? calls->threads.data[thread].calls.len : 0;
}

void call_builder_exit(struct call_builder *calls, uint32_t thread, int64_t time, uint32_t label)
{
	struct running_calls *running = advance(calls, thread, time);
	if (!call_builder_is_running(calls, thread, label)) {
		calls->unmatched_exits++;
		/* The time of the call that was never entered passes for its caller's own. */
		if (running->calls.len)
			innermost(calls, running)->flags |= CALL_MISMATCHED;
		return;
	}
	size_t depth = running->calls.len;
	while (label != INNERMOST_CALL && label != label_of(calls, innermost(calls, running)))
		end_innermost(calls, running, CALL_MISMATCHED);
	calls->mismatched_exits += running->calls.len != depth;
	end_innermost(calls, running, 0);
}

void call_builder_cut(struct call_builder *calls, uint32_t thread, int64_t time)
{
	struct running_calls *running = advance(calls, thread, time);
	if (!running->calls.len) {
		calls->unmatched_exits++;
		return;
	}
	calls->mismatched_exits++;
	end_innermost(calls, running, CALL_MISMATCHED);
}

void call_builder_lose(struct call_builder *calls, uint64_t count, int64_t from, int64_t to)
{
	/* LTTng's counter can step back; that count comes wrapped, and so the sum still comes out right. */
	calls->lost_events += count ? count : 1;
	calls->lost_uncounted |= !count;
	vec_push(&calls->losses, (struct lost_span){from, to});
}

static uint64_t end_open_calls(struct call_builder *calls)
{
	uint64_t count = 0;
	vec_foreach (running, &calls->threads) {
		running->now = calls->latest;
		count += running->calls.len;
		while (running->calls.len)
			end_innermost(calls, running, CALL_OPEN);
	}
	return count;
}

static int compare_losses(const void *a, const void *b, void *context)
{
	(void)context;
	return COMPARE(((const struct lost_span *)a)->from, ((const struct lost_span *)b)->from);
}

static void flag_lossy_calls(struct call_builder *calls)
{
	struct profile *profile = calls->builder->profile;
	struct lost_span *losses = calls->losses.data;
	vec_sort(&calls->losses, compare_losses, NULL);
	for (size_t i = 1; i < calls->losses.len; i++)
		losses[i].to = MAX(losses[i].to, losses[i - 1].to);
	for (size_t i = calls->first_call; calls->losses.len && i < profile->calls.len; i++) {
		struct call *call = &profile->calls.data[i];
		size_t next = PARTITION_POINT(at, calls->losses.len, losses[at].to < call->start);
		if (next < calls->losses.len && losses[next].from <= (cost_t)call->start + call->duration)
			call->flags |= CALL_LOSSY;
	}
}

static void turn_paths_into_stacks(struct call_builder *calls, const struct frame_namer *namer)
{
	struct profile *profile = calls->builder->profile;
	AUTO(free) uint32_t *stack_of = xcalloc(calls->paths.len, sizeof *stack_of);
	for (size_t i = 1; i < calls->paths.len; i++) {
		struct stack path = calls->paths.data[i];
		uint32_t frame = namer ? namer->frame_of(namer->context, path.frame) : path.frame;
		stack_of[i] = builder_stack(calls->builder, stack_of[path.parent], frame);
	}
	for (size_t i = calls->first_call; i < profile->calls.len; i++)
		profile->calls.data[i].stack = stack_of[profile->calls.data[i].stack];
}

void call_builder_finish(struct call_builder *calls, const char *source, const struct frame_namer *namer)
{
	const struct {
		enum counter counter;
		uint64_t count;
		const char *one, *many, *consequence;
	} faults[] = {
		{COUNTER_OPEN_CALLS, end_open_calls(calls), "call was", "calls were",
		 "still open when the trace ended; the durations run to its end and are marked inexact"},
		{COUNTER_UNMATCHED_EXITS, calls->unmatched_exits, "exit has", "exits have",
		 "no entry; such calls are not counted"},
		{COUNTER_MISMATCHED_EXITS, calls->mismatched_exits, "exit does", "exits do",
		 "not match the innermost call, as after a longjmp or an exception; the calls cut short are "
		 "marked inexact"},
		{COUNTER_LOST_EVENTS, calls->lost_events,
		 calls->lost_uncounted ? "or more events were" : "event was",
		 calls->lost_uncounted ? "or more events were" : "events were",
		 "lost; any count may be too low, so all are marked inexact"},
	};
	flag_lossy_calls(calls);
	turn_paths_into_stacks(calls, namer);
	if (calls->builder->profile->calls.len > calls->first_call)
		builder_trace_metric(calls->builder);
	for (size_t i = 0; i < ARRAY_LEN(faults); i++) {
		calls->builder->profile->counters[faults[i].counter] += faults[i].count;
		if (faults[i].count)
			builder_warn(calls->builder, "%s: %" PRIu64 " %s %s", source, faults[i].count,
				     faults[i].count == 1 ? faults[i].one : faults[i].many,
				     faults[i].consequence);
	}
	calls->builder = NULL;
}
