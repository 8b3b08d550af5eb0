#include "analysis/calls/call_walk.h"

#include <sys/param.h>

#include "base/map.h"

/* Where the calls of one thread with one stack of the profile belong. */
struct placing {
	uint32_t group;
	uint32_t nesting; /* index into walk.nestings */
};

struct open_call {
	int64_t start;
	int64_t unclaimed;     /* of its time in the range, what no callee has taken */
	int64_t hidden, shown; /* the self time of hidden callees, and the durations of shown ones */
	uint32_t stack, group, nesting;
	bool inexact, has_inexact_callee;
};

typedef VEC(struct open_call) open_calls;

struct walk {
	const struct view *view;
	const struct call_grouping *grouping;
	void (*visit)(void *context, const struct shown_call *call);
	void *context;
	struct map placing_index, nesting_index;
	VEC(struct placing) placings;
	id_vec nestings; /* for each thread and group, how many of its calls are open */
};

static struct placing make_placing(struct walk *walk, const struct call *call)
{
	const struct view *view = walk->view;
	uint32_t stack = view->stack_of[call->stack];
	struct placing placing = {.group = NO_ID};
	if (stack != NO_ID && view->keeps_call[call->stack])
		placing.group = walk->grouping->group_of(walk->grouping->context, call->thread, stack);
	placing.nesting = map_number(&walk->nesting_index, id_pair(call->thread, placing.group));
	vec_resize(&walk->nestings, walk->nesting_index.entries.len, 0);
	return placing;
}

static struct placing place(struct walk *walk, const struct call *call)
{
	uint32_t index = map_number(&walk->placing_index, id_pair(call->thread, call->stack));
	if (index == walk->placings.len)
		vec_push(&walk->placings, make_placing(walk, call));
	return walk->placings.data[index];
}

static void open_call(struct walk *walk, open_calls *open, struct call call)
{
	struct open_call opened = {.stack = call.stack, .group = NO_ID};
	if (call.start + call.duration > walk->view->to)
		call.flags &= ~CALL_OPEN;
	if (view_clip_call(walk->view, &call)) {
		struct placing placing = place(walk, &call);
		opened.start = call.start;
		opened.unclaimed = call.duration;
		opened.group = placing.group;
		opened.nesting = placing.nesting;
		opened.inexact = call.flags != 0;
	}
	if (open->len) {
		struct open_call *caller = &vec_last(open);
		/* Only a damaged file has callees that outlast their caller. */
		opened.unclaimed = MIN(opened.unclaimed, caller->unclaimed);
		caller->unclaimed -= opened.unclaimed;
		caller->has_inexact_callee |= opened.inexact;
	}
	if (opened.group != NO_ID)
		walk->nestings.data[opened.nesting]++;
	vec_push(open, opened);
}

static void close_call(struct walk *walk, open_calls *open, uint32_t thread)
{
	const struct open_call *call = &vec_pop(open);
	int64_t self = call->hidden + (walk->view->stack_of[call->stack] == NO_ID ? 0 : call->unclaimed);
	if (call->group != NO_ID) {
		struct shown_call shown = {.start = call->start,
					   .duration = self + call->shown,
					   .self = self,
					   .thread = thread,
					   .group = call->group,
					   .nested = --walk->nestings.data[call->nesting] > 0,
					   .inexact = call->inexact,
					   .inexact_self = call->inexact || call->has_inexact_callee};
		walk->visit(walk->context, &shown);
	}
	if (!open->len)
		return;
	struct open_call *caller = &vec_last(open);
	caller->shown += call->shown;
	*(walk->view->keeps_call[call->stack] ? &caller->shown : &caller->hidden) += self;
}

void call_walk(const struct view *view, const struct call_grouping *grouping,
	       void (*visit)(void *context, const struct shown_call *call), void *context)
{
	const struct profile *profile = view->profile;
	AUTO(free) open_calls *threads = xcalloc(profile->threads.len, sizeof *threads);
	struct walk walk = {.view = view, .grouping = grouping, .visit = visit, .context = context};
	vec_reserve(&walk.nestings, 1);
	vec_foreach (call, &profile->calls) {
		if (!view->keeps_thread[call->thread])
			continue;
		open_calls *open = &threads[call->thread];
		uint32_t caller = view->enclosing[call->stack];
		while (open->len && vec_last(open).stack != caller)
			close_call(&walk, open, call->thread);
		open_call(&walk, open, *call);
	}
	for (uint32_t thread = 0; thread < profile->threads.len; thread++) {
		while (threads[thread].len)
			close_call(&walk, &threads[thread], thread);
		vec_deinit(&threads[thread]);
	}
	map_deinit(&walk.placing_index);
	map_deinit(&walk.nesting_index);
	vec_deinit(&walk.placings);
	vec_deinit(&walk.nestings);
}
