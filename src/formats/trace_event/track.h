/* The B, E and X events of one thread. A file may have them in any order, so they wait here for its end. */
#pragma once

#include "profile/building/call_builder.h"

#define NEVER_ENDS INT64_MAX

/* A B or E event. */
struct track_mark {
	int64_t time;
	uint32_t frame; /* INNERMOST_CALL for an end without a name */
	uint32_t order : 31, is_end : 1;
};

/* An X event, or a pair of async events. */
struct track_span {
	int64_t start, end;
	uint32_t frame;
	uint32_t order : 31, is_async : 1;
};

/* Zero-initialized is empty. */
struct event_track {
	VEC(struct track_mark) marks;
	VEC(struct track_span) spans;
	VEC(size_t) open_async; /* spans */
	bool has_async;
};

void track_deinit(struct event_track *track);

static inline void track_add_mark(struct event_track *track, int64_t time, uint32_t frame, bool is_end)
{
	vec_push(&track->marks, (struct track_mark){time, frame, track->marks.len & INT32_MAX, is_end});
}

static inline void track_add_span(struct event_track *track, int64_t start, int64_t end, uint32_t frame)
{
	vec_push(&track->spans, (struct track_span){start, end, frame, track->spans.len & INT32_MAX, false});
}

/* For async events that nest among themselves, as clang's for included files do. They keep their exact times;
 * an X event that runs across one's start or end is cut there. */
void track_add_async(struct event_track *track, int64_t time, uint32_t frame, bool is_end);

/* Sorts the events, and gives them to `calls` as the entries and exits of `thread`. */
void track_replay(struct event_track *track, uint32_t thread, struct call_builder *calls);
