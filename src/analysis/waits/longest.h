/* The longest single calls of a view, or its longest waits. */
#pragma once

#include "analysis/view/view.h"

struct long_span {
	int64_t start, duration; /* whole, even where the view's time range cuts it */
	uint32_t thread;
	uint32_t symbol; /* the function that was called, or the program's own one that waited */
	uint32_t call;	 /* among the profile's; NO_ID for a wait */
	bool inexact;
};

typedef VEC(struct long_span) long_spans;

/* Fills `spans` with at most `count`, longest first: calls if the view is of a trace, and otherwise waits. Of
 * a recursion only the outermost call counts. Unless `symbol` is 0, only those of that function, or within
 * it. */
void longest_find(long_spans *spans, const struct view *view, uint64_t count, uint32_t symbol);
