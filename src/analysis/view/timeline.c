#include "analysis/view/timeline.h"

#include <sys/param.h>

typedef VEC(struct call) running_calls;

static int compare_moments(const void *left, const void *right, void *context)
{
	(void)context;
	const struct moment *a = left, *b = right;
	if (a->time != b->time)
		return COMPARE(a->time, b->time);
	return a->stack != b->stack ? COMPARE(a->stack, b->stack) : COMPARE(a->weight, b->weight);
}

static void order_by_time(struct track *track)
{
	for (size_t i = 1; i < track->moments.len; i++) {
		if (track->moments.data[i].time < track->moments.data[i - 1].time) {
			vec_sort(&track->moments, compare_moments, NULL);
			return;
		}
	}
}

static void add_samples(struct track *tracks, const struct view *view)
{
	vec_foreach (sample, &view->profile->samples) {
		uint32_t stack = sample->metric == view->metric ? view_sample_stack(view, sample) : NO_ID;
		if (stack != NO_ID)
			vec_push(&tracks[sample->thread].moments,
				 (struct moment){MIN(sample->time, view->to),
						 (int64_t)view_sample_cost(view, sample), stack});
	}
	for (size_t i = 0; i < view->profile->threads.len; i++)
		order_by_time(&tracks[i]);
}

static void add_call_counts(struct track *tracks, const struct view *view)
{
	vec_foreach (whole, &view->profile->calls) {
		struct call call = *whole;
		uint32_t stack = view->stack_of[call.stack];
		if (stack != NO_ID && view->keeps_call[call.stack] && view_clip_call(view, &call))
			vec_push(&tracks[call.thread].moments, (struct moment){call.start, 1, stack});
	}
}

/* Ends the track's last span, and starts the next. */
static void switch_to(struct track *track, int64_t time, uint32_t stack)
{
	if (track->moments.len) {
		struct moment *last = &vec_last(&track->moments);
		time = MAX(time, last->time);
		last->weight = last->stack == NO_ID ? 0 : time - last->time;
	}
	vec_push(&track->moments, (struct moment){.time = time, .stack = stack});
}

static void return_to(struct track *track, running_calls *running, const struct view *view, uint32_t caller)
{
	while (running->len && vec_last(running).stack != caller) {
		struct call ended = vec_pop(running);
		switch_to(track, ended.start + ended.duration,
			  running->len ? view->stack_of[vec_last(running).stack] : NO_ID);
	}
}

static void add_spans(struct track *tracks, const struct view *view)
{
	const struct profile *profile = view->profile;
	AUTO(free) running_calls *running = xcalloc(profile->threads.len, sizeof *running);
	vec_foreach (whole, &profile->calls) {
		struct call call = *whole;
		if (!view_clip_call(view, &call))
			continue;
		struct track *track = &tracks[call.thread];
		return_to(track, &running[call.thread], view, view->enclosing[call.stack]);
		switch_to(track, call.start, view->stack_of[call.stack]);
		vec_push(&running[call.thread], call);
	}
	for (size_t i = 0; i < profile->threads.len; i++) {
		return_to(&tracks[i], &running[i], view, EMPTY_STACK);
		vec_deinit(&running[i]);
	}
}

/* Takes the track over, and drops it if the filters left nothing in it. */
static void add_track(struct timeline *timeline, struct track track, int64_t start)
{
	bool shows_something = false;
	vec_foreach (moment, &track.moments) {
		track.total += moment->weight;
		shows_something |= moment->stack != NO_ID;
		if (moment->time != NO_TIME)
			moment->time -= start;
	}
	if (!shows_something) {
		vec_deinit(&track.moments);
		return;
	}
	size_t index = vec_push(&timeline->tracks, track);
	if (track.total > timeline->tracks.data[timeline->heaviest_track].total)
		timeline->heaviest_track = index;
}

void timeline_init(struct timeline *timeline, const struct view *view)
{
	*timeline = (struct timeline){.has_spans = view->is_trace && view->options.weighting == WEIGHT_VALUE};
	AUTO(free) struct track *tracks = xcalloc(view->profile->threads.len, sizeof *tracks);
	if (timeline->has_spans)
		add_spans(tracks, view);
	else if (view->is_trace)
		add_call_counts(tracks, view);
	else
		add_samples(tracks, view);

	int64_t start = 0, end = 0;
	if (profile_time_span(view->profile, &start, &end))
		timeline->duration = end - start;
	for (uint32_t i = 0; i < view->profile->threads.len; i++) {
		tracks[i].thread = i;
		add_track(timeline, tracks[i], start);
	}
}

void timeline_deinit(struct timeline *timeline)
{
	vec_foreach (track, &timeline->tracks)
		vec_deinit(&track->moments);
	vec_deinit(&timeline->tracks);
}

bool timeline_has_negative_weights(const struct timeline *timeline)
{
	vec_foreach (track, &timeline->tracks)
		vec_foreach (moment, &track->moments)
			if (moment->weight < 0)
				return true;
	return false;
}
