/*
 * The calls of a trace as a view shows them. A call is cut to the time range. The self time of a hidden
 * function is its caller's, and time under an ignored one is nobody's, so the calls add up to the tallies.
 */
#pragma once

#include "analysis/view/view.h"

/* Sorts calls into groups, such as functions or the nodes of a tree. */
struct call_grouping {
	/* Below `count`, or NO_ID to leave such calls out. `stack` is the view's, and ends in the callee. */
	uint32_t (*group_of)(const void *context, uint32_t thread, uint32_t stack);
	const void *context;
	size_t count;
};

struct shown_call {
	int64_t start, duration, self; /* nanoseconds */
	uint32_t thread, group;
	bool nested;	   /* within another call of its group, whose duration holds this one's */
	bool inexact;	   /* it has a call_flag that matters within the time range */
	bool inexact_self; /* it or a callee is inexact */
};

/* Visits each call that is in a group, after the calls within it. */
void call_walk(const struct view *view, const struct call_grouping *grouping,
	       void (*visit)(void *context, const struct shown_call *call), void *context);
