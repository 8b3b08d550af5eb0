#include "formats/trace_event/track.h"

#include <sys/param.h>

/* No event has this frame, so an exit with it is counted as having no entry. */
#define NEVER_ENTERED (NO_ID - 1)

void track_deinit(struct event_track *track)
{
	vec_deinit(&track->marks);
	vec_deinit(&track->spans);
	vec_deinit(&track->open_async);
}

void track_add_async(struct event_track *track, int64_t time, uint32_t frame, bool is_end)
{
	if (!is_end) {
		track_add_span(track, time, NEVER_ENDS, frame);
		vec_last(&track->spans).is_async = track->has_async = true;
		vec_push(&track->open_async, track->spans.len - 1);
	} else if (track->open_async.len) {
		struct track_span *span = &track->spans.data[vec_pop(&track->open_async)];
		span->end = MAX(span->start, time);
	}
}

static int compare_marks(const void *left, const void *right, void *context)
{
	(void)context;
	const struct track_mark *a = left, *b = right;
	return COMPARE(a->time, b->time) ?: COMPARE(a->order, b->order);
}

static void sort_marks(struct event_track *track)
{
	for (size_t i = 1; i < track->marks.len; i++) {
		if (track->marks.data[i].time < track->marks.data[i - 1].time) {
			vec_sort(&track->marks, compare_marks, NULL);
			return;
		}
	}
}

static int compare_spans(const void *left, const void *right, void *context)
{
	const struct track_span *a = left, *b = right;
	bool callees_first = *(const bool *)context;
	const int verdicts[] = {COMPARE(a->start, b->start), COMPARE(b->end, a->end),
				COMPARE(a->order, b->order) * (callees_first ? -1 : 1)};
	return first_verdict(verdicts, ARRAY_LEN(verdicts));
}

/* Of two spans with the same times, the caller is the earlier in the file, unless the tracer writes each
 * span as it ends, as clang does. */
static void sort_spans(struct event_track *track)
{
	bool ends_rise = true, starts_rise = true;
	for (size_t i = 1; i < track->spans.len; i++) {
		ends_rise &= track->spans.data[i - 1].end <= track->spans.data[i].end;
		starts_rise &= track->spans.data[i - 1].start <= track->spans.data[i].start;
	}
	bool callees_first = ends_rise && !starts_rise;
	vec_sort(&track->spans, compare_spans, &callees_first);
}

/* A parser looks one token ahead, so it enters or leaves a file just before it has done with a declaration.
 * That is no damage, and is not flagged as overlapping X events are. */
static void yield_to_async_spans(struct event_track *track)
{
	AUTO_VEC VEC(struct track_span *) around = {0};
	vec_foreach (span, &track->spans) {
		while (around.len && vec_last(&around)->end < span->end) {
			struct track_span *outer = vec_last(&around);
			if (outer->end > span->start && (outer->is_async || !span->is_async)) {
				span->end = outer->end;
			} else {
				outer->end = MIN(outer->end, span->start);
				around.len--;
			}
		}
		vec_push(&around, span);
	}
}

/* For each B event, when it ends if all goes well. That decides between it and an X event of its time. */
static int64_t *foresee_ends(const struct event_track *track)
{
	int64_t *ends = xcalloc(track->marks.len, sizeof *ends);
	AUTO_VEC VEC(size_t) begun = {0};
	for (size_t i = 0; i < track->marks.len; i++) {
		ends[i] = NEVER_ENDS;
		if (!track->marks.data[i].is_end)
			vec_push(&begun, i);
		else if (begun.len)
			ends[vec_pop(&begun)] = track->marks.data[i].time;
	}
	return ends;
}

struct running_span {
	int64_t end;
	size_t depth;	/* of the thread's calls, with this one */
	bool overhangs; /* it claims to outlast the span around it, and is cut there */
};

struct replay {
	struct event_track *track;
	struct call_builder *calls;
	uint32_t thread;
	size_t next_mark, next_span;
	int64_t *ends;
	VEC(struct running_span) running;
};

static size_t depth(const struct replay *replay)
{
	return call_builder_depth(replay->calls, replay->thread);
}

static bool span_is_innermost(const struct replay *replay)
{
	return replay->running.len && vec_last(&replay->running).depth == depth(replay);
}

static void forget_ended_spans(struct replay *replay)
{
	while (replay->running.len && vec_last(&replay->running).depth > depth(replay))
		replay->running.len--;
}

static void begin_span(struct replay *replay)
{
	const struct track_span *span = &replay->track->spans.data[replay->next_span++];
	call_builder_enter(replay->calls, replay->thread, span->start, span->frame);
	struct running_span running = {.end = span->end, .depth = depth(replay)};
	running.overhangs = replay->running.len && span->end > vec_last(&replay->running).end;
	if (running.overhangs)
		running.end = vec_last(&replay->running).end;
	vec_push(&replay->running, running);
}

static void end_span(struct replay *replay)
{
	struct running_span span = vec_pop(&replay->running);
	while (depth(replay) > span.depth - span.overhangs)
		call_builder_cut(replay->calls, replay->thread, span.end);
	if (!span.overhangs)
		call_builder_exit(replay->calls, replay->thread, span.end, INNERMOST_CALL);
}

/* Two events of one instant may be written the wrong way round, which their names then show. */
static bool is_out_of_turn(struct replay *replay, const struct track_mark *mark,
			   const struct track_mark *next)
{
	if (mark->time != next->time || mark->is_end == next->is_end)
		return false;
	if (mark->is_end)
		return mark->frame == next->frame &&
		       !call_builder_is_running(replay->calls, replay->thread, mark->frame);
	return next->frame != mark->frame && next->frame != INNERMOST_CALL &&
	       call_builder_is_running(replay->calls, replay->thread, next->frame);
}

/* The format has an E end the last B whatever its name, so a name that is not running does not spare it. */
static void end_mark(struct replay *replay, const struct track_mark *mark)
{
	struct call_builder *calls = replay->calls;
	if (depth(replay) == replay->running.len) {
		call_builder_exit(calls, replay->thread, mark->time, NEVER_ENTERED);
		return;
	}
	while (span_is_innermost(replay)) {
		call_builder_cut(calls, replay->thread, mark->time);
		replay->running.len--;
	}
	if (call_builder_is_running(calls, replay->thread, mark->frame))
		call_builder_exit(calls, replay->thread, mark->time, mark->frame);
	else
		call_builder_cut(calls, replay->thread, mark->time);
	forget_ended_spans(replay);
}

static void play_mark(struct replay *replay)
{
	struct track_mark *mark = &replay->track->marks.data[replay->next_mark++];
	if (replay->next_mark < replay->track->marks.len && is_out_of_turn(replay, mark, mark + 1)) {
		struct track_mark later = mark[0];
		mark[0] = mark[1];
		mark[1] = later;
	}
	if (mark->is_end)
		end_mark(replay, mark);
	else
		call_builder_enter(replay->calls, replay->thread, mark->time, mark->frame);
}

/* Plays whatever comes next. At one instant, ends precede starts, and longer calls start first. */
static bool step(struct replay *replay)
{
	const struct event_track *track = replay->track;
	const struct track_mark *mark =
		replay->next_mark < track->marks.len ? &track->marks.data[replay->next_mark] : NULL;
	const struct track_span *span =
		replay->next_span < track->spans.len ? &track->spans.data[replay->next_span] : NULL;
	bool mark_is_next =
		mark && (!span || mark->time < span->start ||
			 (mark->time == span->start && replay->ends[replay->next_mark] >= span->end));
	int64_t next = mark_is_next ? mark->time : span ? span->start : NEVER_ENDS - 1;
	int64_t end = replay->running.len ? vec_last(&replay->running).end : NEVER_ENDS;
	bool inner_mark_ends = mark_is_next && mark->is_end && !span_is_innermost(replay);
	if (replay->running.len && (end < next || (end == next && !inner_mark_ends)))
		end_span(replay);
	else if (mark_is_next)
		play_mark(replay);
	else if (span)
		begin_span(replay);
	else
		return false;
	return true;
}

void track_replay(struct event_track *track, uint32_t thread, struct call_builder *calls)
{
	sort_marks(track);
	sort_spans(track);
	if (track->has_async)
		yield_to_async_spans(track);
	AUTO(free) int64_t *ends = track->spans.len ? foresee_ends(track) : NULL;
	struct replay replay = {.track = track, .calls = calls, .thread = thread, .ends = ends};
	while (step(&replay))
		continue;
	vec_deinit(&replay.running);
}
