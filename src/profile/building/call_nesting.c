#include "profile/building/call_nesting.h"

#include <sys/param.h>

#include "base/map.h"

uint32_t *profile_enclosing_stacks(const struct profile *profile)
{
	const struct stacks *stacks = &profile->stacks;
	AUTO(free) bool *has_calls = xcalloc(stacks->len, sizeof *has_calls);
	for (size_t i = 0; profile->has_probed_calls && i < profile->calls.len; i++)
		has_calls[profile->calls.data[i].stack] = true;
	uint32_t *enclosing = xcalloc(stacks->len, sizeof *enclosing);
	for (size_t i = 1; i < stacks->len; i++) {
		uint32_t parent = stacks->data[i].parent;
		enclosing[i] = has_calls[parent] || !profile->has_probed_calls ? parent : enclosing[parent];
	}
	return enclosing;
}

uint32_t *profile_thread_owners(const struct profile *profile)
{
	uint32_t *owners = xcalloc(profile->threads.len, sizeof *owners);
	SCOPED(map_deinit) struct map pids = {0}, tids = {0}, numbers = {0};
	for (uint32_t i = 0; i < profile->threads.len; i++) {
		const struct thread *thread = &profile->threads.data[i];
		uint64_t ids = id_pair(map_number(&pids, (uint64_t)thread->pid),
				       map_number(&tids, (uint64_t)thread->tid));
		owners[i] = map_number(&numbers, thread->tid == NO_PID ? id_pair(NO_ID, i) : ids);
	}
	return owners;
}

static int compare_entries(const void *left, const void *right)
{
	const struct call *a = left, *b = right;
	if (a->start != b->start)
		return COMPARE(a->start, b->start);
	return a->duration != b->duration ? COMPARE(b->duration, a->duration) : COMPARE(a->stack, b->stack);
}

static void sort_calls(struct profile *profile, size_t first)
{
	qsort(profile->calls.data + first, profile->calls.len - first, sizeof(struct call), compare_entries);
}

/* Times have not been validated yet. */
static int64_t end_of(const struct call *call)
{
	return (int64_t)((uint64_t)call->start + (uint64_t)call->duration);
}

typedef VEC(struct call) running_calls;

/* Leaves only the calls around `call`, and gives the innermost one's stack. An ancestor's id is lower. */
static uint32_t find_outer(running_calls *running, const struct call *call)
{
	while (running->len &&
	       (end_of(&vec_last(running)) < end_of(call) || vec_last(running).stack >= call->stack))
		running->len--;
	return running->len ? vec_last(running).stack : EMPTY_STACK;
}

static void add_missing_calls(struct profile *profile, size_t first)
{
	size_t count = profile->calls.len;
	int64_t last = NO_TIME;
	for (size_t i = first; i < count; i++)
		last = MAX(last, end_of(&profile->calls.data[i]));
	AUTO(free) uint32_t *enclosing = profile_enclosing_stacks(profile);
	AUTO(free) running_calls *threads = xcalloc(profile->threads.len, sizeof *threads);
	/* A sound file lacks only the calls that were running at its end; this bounds a damaged one. */
	size_t most = 2 * count + profile->stacks.len;
	for (size_t i = first; i < count; i++) {
		struct call call = profile->calls.data[i];
		running_calls *running = &threads[call.thread];
		uint32_t outer = find_outer(running, &call);
		size_t before = profile->calls.len;
		struct call missing = {call.start, (int64_t)((uint64_t)last - (uint64_t)call.start),
				       enclosing[call.stack], call.thread, CALL_OPEN};
		for (; missing.stack > outer && profile->calls.len < most;
		     missing.stack = enclosing[missing.stack])
			vec_push(&profile->calls, missing);
		for (size_t added = profile->calls.len; added-- > before;)
			vec_push(running, profile->calls.data[added]);
		vec_push(running, call);
	}
	for (size_t i = 0; i < profile->threads.len; i++)
		vec_deinit(&threads[i]);
	profile->counters[COUNTER_OPEN_CALLS] += profile->calls.len - count;
}

void profile_order_calls(struct profile *profile, size_t first)
{
	size_t count = profile->calls.len;
	if (first == count)
		return;
	sort_calls(profile, first);
	add_missing_calls(profile, first);
	if (profile->calls.len > count)
		sort_calls(profile, first);
}
