/* Who woke whom: the metric waker by the program's own functions on both sides. */
#pragma once

#include "analysis/view/view.h"

struct waker_row {
	cost_t total, samples;
	uint32_t waker, waiter; /* symbols; the second is 0 if the filters drop its stack */
	uint32_t thread_name;	/* the waker's, a string */
};

typedef VEC(struct waker_row) waker_rows;

bool view_is_of_wakers(const struct view *view);
/* Fills `rows`, largest first. */
void waker_rows_fill(waker_rows *rows, const struct view *view);
