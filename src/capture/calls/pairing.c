#include "capture/calls/pairing.h"

#include <sys/param.h>

#include "capture/calls/function_code.h"

enum { MOST_TAIL_CALLS = 1000 }; /* nested in one another; a longer chain is a loop */

struct running_call {
	int64_t start, position;
	uint64_t pc, return_address;
	int64_t jumped_at, thrown_at; /* its latest tail jump, and the latest throw within it; or 0 */
	int64_t site_probed_since;
	uint32_t stack;
	uint32_t callers; /* the stack before its frame, as it was unwound; NO_ID if that was truncated */
	uint32_t tail_depth;
	bool jumps_to_probed, site_is_its_own;
};

struct call_stack {
	VEC(struct running_call) calls; /* outermost first */
	uint64_t base;
	int32_t pid, tid;
	uint32_t lane, busy_index; /* while it has calls */
};

/* Calls of a profile's thread must nest. Those of fibers that share one overlap, so they get threads of their
 * own. */
struct call_lane {
	uint32_t thread, shared_thread, next_free;
};

void pairing_deinit(struct pairing *pairing)
{
	vec_foreach (stack, &pairing->stacks)
		vec_deinit(&stack->calls);
	vec_deinit(&pairing->stacks);
	map_deinit(&pairing->by_owner);
	map_deinit(&pairing->by_thread);
	map_deinit(&pairing->by_position);
	vec_deinit(&pairing->busy);
	vec_deinit(&pairing->lanes);
	map_deinit(&pairing->free_lanes);
	map_deinit(&pairing->lane_counts);
	vec_deinit(&pairing->frames);
}

static uint32_t add_lane(struct pairing *pairing, uint32_t shared_thread)
{
	uint32_t earlier = ++*map_slot(&pairing->lane_counts, shared_thread); /* NO_ID wraps to 0 */
	struct builder *builder = pairing->builder;
	struct thread thread = builder->profile->threads.data[shared_thread];
	if (earlier) {
		AUTO(free)
		char *name = xasprintf("%s (stack %u)", profile_string(builder->profile, thread.name),
				       earlier + 1);
		thread.name = builder_string(builder, str_from(name));
	}
	return (uint32_t)vec_push(&pairing->lanes,
				  (struct call_lane){builder_thread(builder, thread), shared_thread, NO_ID});
}

static void start_stack(struct pairing *pairing, struct call_stack *stack, uint32_t thread)
{
	stack->lane = map_get(&pairing->free_lanes, thread);
	if (stack->lane == NO_ID)
		stack->lane = add_lane(pairing, thread);
	*map_slot(&pairing->free_lanes, thread) = pairing->lanes.data[stack->lane].next_free;
	stack->busy_index = (uint32_t)vec_push(&pairing->busy, (uint32_t)(stack - pairing->stacks.data));
}

static void release_stack(struct pairing *pairing, const struct call_stack *stack)
{
	struct call_lane *lane = &pairing->lanes.data[stack->lane];
	uint32_t *first_free = map_slot(&pairing->free_lanes, lane->shared_thread);
	lane->next_free = *first_free;
	*first_free = stack->lane;
	uint32_t moved = vec_pop(&pairing->busy);
	pairing->busy.data[stack->busy_index] = moved;
	pairing->stacks.data[moved].busy_index = stack->busy_index;
}

static void end_innermost(struct pairing *pairing, struct call_stack *stack, int64_t time, unsigned flags)
{
	struct running_call call = vec_pop(&stack->calls);
	time = MAX(time, call.start);
	vec_push(&pairing->builder->profile->calls,
		 (struct call){call.start, time - call.start, call.stack,
			       pairing->lanes.data[stack->lane].thread, flags});
	pairing->open_calls += flags == CALL_OPEN;
	pairing->inexact_calls += flags == CALL_MISMATCHED;
	if (!stack->calls.len) {
		release_stack(pairing, stack);
		return;
	}
	/* If the call around it ends unseen, that is no earlier than this one did. */
	struct running_call *outer = &vec_last(&stack->calls);
	outer->jumped_at = outer->jumped_at ? MAX(outer->jumped_at, time) : 0;
	outer->thrown_at = outer->thrown_at || time == call.thrown_at ? MAX(outer->thrown_at, time) : 0;
}

/* The innermost call is found to have ended some time ago. */
static void end_skipped(struct pairing *pairing, struct call_stack *stack, int64_t now)
{
	const struct running_call *call = &vec_last(&stack->calls);
	if (call->thrown_at > call->jumped_at)
		end_innermost(pairing, stack, call->thrown_at, 0);
	else
		end_innermost(pairing, stack, call->jumped_at ? call->jumped_at : now, CALL_MISMATCHED);
}

static void end_skipped_below(struct pairing *pairing, struct call_stack *stack, int64_t position,
			      int64_t now)
{
	while (stack->calls.len && vec_last(&stack->calls).position < position)
		end_skipped(pairing, stack, now);
}

/* A call ends together with those that it reached by tail jumps. */
static void end_at(struct pairing *pairing, struct call_stack *stack, int64_t position, int64_t time)
{
	while (stack->calls.len && vec_last(&stack->calls).position <= position)
		end_innermost(pairing, stack, time, 0);
}

static struct call_stack *stack_at(const struct pairing *pairing, uint32_t index, int32_t pid)
{
	return index != NO_ID && pairing->stacks.data[index].pid == pid ? &pairing->stacks.data[index] : NULL;
}

/* A goroutine's stack, or else the one on which the thread was last seen; or NULL. */
static struct call_stack *likely_stack(const struct pairing *pairing, const struct timed_hit *hit)
{
	uint64_t goroutine = hit->probe.goroutine;
	return stack_at(pairing,
			goroutine ? map_get(&pairing->by_owner, hash_pair(goroutine, (uint32_t)hit->pid))
				  : map_get(&pairing->by_thread, (uint32_t)hit->tid),
			hit->pid);
}

static bool has_call_at(const struct call_stack *stack, int64_t position)
{
	size_t after =
		stack ? PARTITION_POINT(i, stack->calls.len, stack->calls.data[i].position >= position) : 0;
	return after && stack->calls.data[after - 1].position == position;
}

/* The stack with a call at this position, which is left as its innermost; or NULL. */
static struct call_stack *find_call(struct pairing *pairing, const struct timed_hit *hit, int64_t position)
{
	struct call_stack *stack = likely_stack(pairing, hit);
	if (!has_call_at(stack, position)) {
		uint32_t index =
			map_get(&pairing->by_position, hash_pair((uint64_t)position, (uint32_t)hit->pid));
		stack = stack_at(pairing, index, hit->pid);
		if (position < 0 || !has_call_at(stack, position))
			return NULL;
		*map_slot(&pairing->by_thread, (uint32_t)hit->tid) = index;
	}
	end_skipped_below(pairing, stack, position, hit->time);
	return stack;
}

void pairing_arrive(struct pairing *pairing, const struct timed_hit *hit)
{
	int64_t position = hit->probe.position - pairing->return_bytes;
	struct call_stack *stack =
		hit->probe.roles & PROBE_RETURN_SITE ? find_call(pairing, hit, position) : NULL;
	const struct running_call *call = stack ? &vec_last(&stack->calls) : NULL;
	if (!call || hit->probe.pc - call->return_address >= MOST_PROBE_SHIFT)
		return;
	/* Otherwise it may have returned before there was a probe, and this is another function's return. */
	bool is_certain = call->site_is_its_own || call->site_probed_since <= call->jumped_at;
	if (is_certain && call->thrown_at <= call->jumped_at)
		end_at(pairing, stack, position, hit->time);
	else
		end_skipped_below(pairing, stack, position + 1, hit->time);
}

static struct call_stack *stack_of_entry(struct pairing *pairing, const struct timed_hit *hit, uint64_t base)
{
	struct call_stack *likely = likely_stack(pairing, hit);
	uint64_t owner = hit->probe.goroutine ?: base ?: (uint64_t)hit->tid;
	/* A stack that began with a truncated entry has no base. */
	if (likely &&
	    (hit->probe.goroutine || !base || likely->base == base || (!likely->base && likely->calls.len)))
		return likely;
	uint32_t *index = map_slot(&pairing->by_owner, hash_pair(owner, (uint32_t)hit->pid));
	if (*index == NO_ID)
		*index = (uint32_t)vec_push(&pairing->stacks,
					    (struct call_stack){.base = base, .pid = hit->pid});
	if (!hit->probe.goroutine)
		*map_slot(&pairing->by_thread, (uint32_t)hit->tid) = *index;
	return &pairing->stacks.data[*index];
}

/* Leaves the frames of `stack` that follow `ancestor` in `frames`, innermost first. False if it is none. */
static bool list_frames_after(struct pairing *pairing, uint32_t stack, uint32_t ancestor)
{
	const struct stack *stacks = pairing->builder->profile->stacks.data;
	for (pairing->frames.len = 0; stack > ancestor; stack = stacks[stack].parent)
		vec_push(&pairing->frames, stacks[stack].frame);
	return stack == ancestor;
}

/* Whether the innermost call has ended, in view of a new entry at its position or below. */
static bool has_ended(struct pairing *pairing, const struct running_call *call, const struct timed_hit *hit,
		      const struct call_entry *entry)
{
	if (call->position == hit->probe.position)
		return call->return_address != hit->probe.return_address ||
		       call->thrown_at > call->jumped_at || !call->jumped_at ||
		       !(call->jumps_to_probed || call->site_probed_since <= call->jumped_at);
	bool may_have = call->thrown_at || call->jumped_at;
	return may_have && entry->is_whole && call->callers != NO_ID &&
	       !list_frames_after(pairing, entry->stack, call->callers);
}

/* The entry's stack, made to pass through the very stack of the call around it. That one ends at its
 * function's entry, where the unwound one has the place of a call. */
static uint32_t nest_stack(struct pairing *pairing, const struct running_call *outer,
			   const struct call_entry *entry)
{
	const struct profile *profile = pairing->builder->profile;
	id_vec *frames = &pairing->frames;
	if (!entry->is_whole || outer->callers == NO_ID ||
	    !list_frames_after(pairing, entry->stack, outer->callers) || !frames->len) {
		frames->len = 0;
		vec_push(frames, profile->stacks.data[entry->stack].frame);
	}
	uint32_t stack = outer->stack,
		 function = profile->frames.data[profile->stacks.data[stack].frame].function;
	if (frames->len > 1 && profile->frames.data[vec_last(frames)].function == function)
		frames->len--;
	while (frames->len)
		stack = builder_stack(pairing->builder, stack, vec_pop(frames));
	return stack;
}

static bool is_looping(const struct call_stack *stack, const struct timed_hit *hit)
{
	const struct running_call *call = stack->calls.len ? &vec_last(&stack->calls) : NULL;
	return call && (hit->probe.roles & PROBE_LOOPS) && call->position == hit->probe.position &&
	       call->pc == hit->probe.pc && call->return_address == hit->probe.return_address &&
	       !call->jumped_at && !call->thrown_at;
}

void pairing_enter(struct pairing *pairing, const struct timed_hit *hit, const struct call_entry *entry)
{
	struct call_stack *stack = stack_of_entry(pairing, hit, entry->stack_base);
	int64_t position = hit->probe.position;
	end_skipped_below(pairing, stack, position, hit->time);
	if (is_looping(stack, hit))
		return;
	while (stack->calls.len && has_ended(pairing, &vec_last(&stack->calls), hit, entry))
		end_skipped(pairing, stack, hit->time);
	if (stack->calls.len && vec_last(&stack->calls).tail_depth == MOST_TAIL_CALLS &&
	    vec_last(&stack->calls).position == position)
		end_innermost(pairing, stack, hit->time, 0);
	const struct running_call *outer = stack->calls.len ? &vec_last(&stack->calls) : NULL;
	if (!outer)
		start_stack(pairing, stack, entry->thread);
	stack->tid = hit->tid;
	uint32_t callers = pairing->builder->profile->stacks.data[entry->stack].parent;
	vec_push(&stack->calls,
		 (struct running_call){
			 .start = hit->time,
			 .position = position,
			 .pc = hit->probe.pc,
			 .return_address = hit->probe.return_address,
			 .site_probed_since = entry->site_probed_since,
			 .site_is_its_own = entry->site_is_its_own,
			 .stack = outer ? nest_stack(pairing, outer, entry) : entry->stack,
			 .callers = entry->is_whole ? callers : NO_ID,
			 .tail_depth = outer && outer->position == position ? outer->tail_depth + 1 : 0});
	if (position > 0)
		*map_slot(&pairing->by_position, hash_pair((uint64_t)position, (uint32_t)hit->pid)) =
			(uint32_t)(stack - pairing->stacks.data);
}

/* An exception has reached the frame above `position`, and destructors may have run there since. So the calls
 * below ended when it was last thrown on, if that was seen. */
static void end_unwound(struct pairing *pairing, struct call_stack *stack, int64_t position, int64_t now)
{
	while (stack->calls.len && vec_last(&stack->calls).position <= position) {
		const struct running_call *call = &vec_last(&stack->calls);
		end_innermost(pairing, stack, call->thrown_at > call->jumped_at ? call->thrown_at : now, 0);
	}
	if (stack->calls.len)
		vec_last(&stack->calls).thrown_at = 0;
}

static void throw_or_catch(struct pairing *pairing, const struct timed_hit *hit)
{
	struct call_stack *stack = likely_stack(pairing, hit);
	int64_t position = hit->probe.position;
	if (!stack || (stack->base && position > (int64_t)stack->base))
		return; /* it is on another fiber */
	if (hit->probe.roles & PROBE_CATCH)
		end_unwound(pairing, stack, position, hit->time);
	if (!(hit->probe.roles & PROBE_THROW))
		return;
	end_skipped_below(pairing, stack, position, hit->time);
	/* A function that calls the thrower has its frame above the thrower's, unless it got there by a tail
	 * jump. */
	while (stack->calls.len && vec_last(&stack->calls).position == position &&
	       !vec_last(&stack->calls).jumped_at && vec_last(&stack->calls).pc != hit->probe.pc)
		end_skipped(pairing, stack, hit->time);
	if (stack->calls.len)
		vec_last(&stack->calls).thrown_at = hit->time;
}

void pairing_leave(struct pairing *pairing, const struct timed_hit *hit)
{
	uint64_t roles = hit->probe.roles;
	if (roles & (PROBE_THROW | PROBE_CATCH))
		throw_or_catch(pairing, hit);
	struct call_stack *stack = roles & (PROBE_RETURN | PROBE_TAIL_JUMP)
					   ? find_call(pairing, hit, hit->probe.position)
					   : NULL;
	if (stack && (roles & PROBE_RETURN)) {
		end_at(pairing, stack, hit->probe.position, hit->time);
	} else if (stack) {
		vec_last(&stack->calls).jumped_at = hit->time;
		vec_last(&stack->calls).jumps_to_probed = roles & PROBE_TO_PROBED;
	}
}

static void end_stack(struct pairing *pairing, struct call_stack *stack, int64_t time, unsigned flags)
{
	while (stack->calls.len) {
		const struct running_call *call = &vec_last(&stack->calls);
		bool may_have_returned = call->jumped_at && !call->jumps_to_probed &&
					 call->site_probed_since > call->jumped_at;
		if (call->thrown_at || may_have_returned)
			end_skipped(pairing, stack, time);
		else
			end_innermost(pairing, stack, time, flags);
	}
}

void pairing_end_thread(struct pairing *pairing, int32_t tid, int64_t time)
{
	for (size_t i = pairing->busy.len; i-- > 0;) {
		struct call_stack *stack = &pairing->stacks.data[pairing->busy.data[i]];
		if (stack->tid == tid)
			end_stack(pairing, stack, time, 0);
	}
}

void pairing_end_all(struct pairing *pairing, int64_t time)
{
	while (pairing->busy.len)
		end_stack(pairing, &pairing->stacks.data[vec_last(&pairing->busy)], time, CALL_OPEN);
}
