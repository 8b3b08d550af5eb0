/*
 * Pairs the hits of probes into calls, by stack pointer. A return address is never overwritten, so any depth
 * of recursion pairs, and a call that a longjmp or an exception skipped is known by a stack pointer above its
 * own.
 *
 * Each stack has its own running calls: a thread's, a fiber's or a goroutine's. Calls go to the profile as
 * they end.
 */
#pragma once

#include "base/map.h"
#include "capture/calls/protocol.h"
#include "profile/building/builder.h"

struct timed_hit {
	struct probe_hit probe;
	int64_t time;
	int32_t pid, tid;
};

/* What is known of an entry beyond its hit. */
struct call_entry {
	uint32_t stack, thread; /* the profile's; the stack ends in the function that is entered */
	bool is_whole;		/* the stack is not truncated */
	uint64_t stack_base;	/* tells the stacks of a process apart; 0 if it is unknown */
	/* When its return address got a probe, if it needs one; and whether only this function returns there.
	 */
	int64_t site_probed_since;
	bool site_is_its_own;
};

/* Start with only `builder` and `return_bytes` set. */
struct pairing {
	struct builder *builder;
	int64_t return_bytes; /* by which a return moves the stack pointer */
	uint64_t open_calls, inexact_calls;

	VEC(struct call_stack) stacks;
	struct map by_owner, by_thread, by_position;
	id_vec busy; /* the stacks that have running calls */
	VEC(struct call_lane) lanes;
	struct map free_lanes, lane_counts; /* by the profile's thread */
	id_vec frames;
};

void pairing_deinit(struct pairing *pairing);

/* For a hit with several roles, call these in this order. */
void pairing_arrive(struct pairing *pairing, const struct timed_hit *hit);
void pairing_enter(struct pairing *pairing, const struct timed_hit *hit, const struct call_entry *entry);
void pairing_leave(struct pairing *pairing, const struct timed_hit *hit);

/* The calls of a thread end with it, as they do when it calls exit or exec. */
void pairing_end_thread(struct pairing *pairing, int32_t tid, int64_t time);
/* The recording stops, and the calls that still run are marked as open. */
void pairing_end_all(struct pairing *pairing, int64_t time);
