/*
 * Entries and exits in, the profile's calls out. Every entry is one call, whatever follows it, and whatever
 * does not pair up is counted, flagged on the calls that it affects, and told in a warning.
 *
 * A thread is an id of the profile. Its events come in order of time (one that is early is moved up to the
 * event before it); different threads may interleave in any way. A label says which function an event is
 * about: a frame of the profile, unless the reader learns names late and passes a `frame_namer`.
 */
#pragma once

#include "base/map.h"
#include "profile/building/builder.h"

/* For an exit that does not say what it ends. */
#define INNERMOST_CALL NO_ID

struct call_builder {
	struct builder *builder; /* NULL once finished */
	size_t first_call;
	struct stacks paths; /* made of labels; the calls refer to these until the end */
	VEC(struct running_calls) threads;
	struct map open_counts; /* (thread, label): how many of the indexed running calls have that label */
	VEC(struct lost_span) losses;
	int64_t latest;
	uint64_t unmatched_exits, mismatched_exits, lost_events;
	bool lost_uncounted;
};

void call_builder_init(struct call_builder *calls, struct builder *builder);
/* Takes its calls out of the profile again, unless it was finished. */
void call_builder_deinit(struct call_builder *calls);

void call_builder_enter(struct call_builder *calls, uint32_t thread, int64_t time, uint32_t label);
/* Ends the innermost running call with this label, and as mismatched those within it, which a longjmp or
 * an exception skipped. If there is none, the exit is counted as having no entry. */
void call_builder_exit(struct call_builder *calls, uint32_t thread, int64_t time, uint32_t label);
/* Ends the innermost running call as mismatched: the input shows that it cannot go on. */
void call_builder_cut(struct call_builder *calls, uint32_t thread, int64_t time);
bool call_builder_is_running(struct call_builder *calls, uint32_t thread, uint32_t label);
size_t call_builder_depth(const struct call_builder *calls, uint32_t thread);

/* Events of any threads are missing between these times: `count` of them, or 0 if nobody counted. */
void call_builder_lose(struct call_builder *calls, uint64_t count, int64_t from, int64_t to);
/* The trace lasts at least until `time`. */
void call_builder_extend(struct call_builder *calls, int64_t time);

struct frame_namer {
	uint32_t (*frame_of)(void *context, uint32_t label);
	void *context;
};

/* Ends the calls still running at the trace's last moment, and adds the metric, counters and warnings.
 * The profile's new calls are not valid before this. `source` names the input; `namer` may be NULL. */
void call_builder_finish(struct call_builder *calls, const char *source, const struct frame_namer *namer);
