#include "analysis/waits/longest.h"

#include "analysis/view/own_code.h"
#include "analysis/view/wait_tracker.h"

static int compare_spans(const void *left, const void *right, void *context)
{
	(void)context;
	const struct long_span *a = left, *b = right;
	const int verdicts[] = {COMPARE(b->duration, a->duration), COMPARE(a->start, b->start),
				COMPARE(id_pair(a->thread, a->call), id_pair(b->thread, b->call))};
	return first_verdict(verdicts, ARRAY_LEN(verdicts));
}

static void keep_longest(long_spans *spans, uint64_t count)
{
	vec_sort(spans, compare_spans, NULL);
	spans->len = MIN(spans->len, count);
}

static void offer(long_spans *spans, uint64_t count, struct long_span span)
{
	enum { BATCH = 1024 };
	vec_push(spans, span);
	if (spans->len / 2 > MAX(count, BATCH))
		keep_longest(spans, count);
}

static void find_calls(long_spans *spans, const struct view *view, uint64_t count, uint32_t wanted)
{
	const struct profile *profile = view->profile;
	/* Frames that are not calls take symbol 0, so that one which began before the recording hides none.
	 */
	AUTO(free) uint32_t *symbols = xcalloc(profile->stacks.len, sizeof *symbols);
	vec_foreach (call, &profile->calls)
		symbols[call->stack] = view_frame_symbol(view, profile->stacks.data[call->stack].frame);
	AUTO(free) bool *is_outermost = stacks_find_outermost(&profile->stacks, symbols, view->symbols.len);
	for (uint32_t i = 0; i < profile->calls.len; i++) {
		struct call call = profile->calls.data[i], clipped = call;
		uint32_t symbol = symbols[call.stack];
		if (is_outermost[call.stack] && (!wanted || symbol == wanted) &&
		    view->keeps_call[call.stack] && view->stack_of[call.stack] != NO_ID &&
		    view_clip_call(view, &clipped))
			offer(spans, count,
			      (struct long_span){call.start, call.duration, call.thread, symbol, i,
						 call.flags != 0});
	}
}

struct open_wait {
	struct long_span span;
	bool is_kept; /* the view has some part of it */
};

static void find_waits(long_spans *spans, const struct view *view, uint64_t count, uint32_t wanted)
{
	const struct profile *profile = view->profile;
	AUTO(free) struct own_place *places = own_places(view);
	AUTO(free) bool *is_wanted = xcalloc(view->stacks->len, sizeof *is_wanted);
	for (size_t i = 1; i < view->stacks->len; i++)
		is_wanted[i] = !wanted || is_wanted[view->stacks->data[i].parent] ||
			       view_frame_symbol(view, view->stacks->data[i].frame) == wanted;
	AUTO(free) struct open_wait *open = xcalloc(profile->threads.len, sizeof *open);
	SCOPED(wait_tracker_deinit) struct wait_tracker tracker = {0};
	vec_foreach (sample, &profile->samples) {
		uint32_t stack = view->stack_of[sample->stack];
		if (sample->metric != view->metric || stack == NO_ID || !is_wanted[stack] ||
		    !stack_is_wait(view, stack) || sample->time == NO_TIME || sample->weight < 0 ||
		    sample->weight > sample->time + MAX_TIME)
			continue;
		struct open_wait *wait = &open[sample->thread];
		if (wait_tracker_add(&tracker, profile, sample) == WAIT_STARTS) {
			if (wait->is_kept)
				offer(spans, count, wait->span);
			*wait = (struct open_wait){.span = {.start = sample->time - sample->weight,
							    .thread = sample->thread,
							    .symbol = own_symbol(view, places, stack),
							    .call = NO_ID}};
		}
		wait->span.duration += sample->weight;
		wait->is_kept |= view_sample_stack(view, sample) != NO_ID;
	}
	for (size_t i = 0; i < profile->threads.len; i++)
		if (open[i].is_kept)
			offer(spans, count, open[i].span);
}

void longest_find(long_spans *spans, const struct view *view, uint64_t count, uint32_t symbol)
{
	(view->is_trace ? find_calls : find_waits)(spans, view, count, symbol);
	keep_longest(spans, count);
}
