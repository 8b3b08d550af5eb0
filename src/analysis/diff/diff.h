/*
 * A comparison, row by row. Rows are matched by name, and threads by theirs, since ids, addresses and even
 * the names of modules differ between runs and formats.
 */
#pragma once

#include "analysis/diff/comparison.h"
#include "analysis/tables/cost_table.h"

struct diff_row {
	struct str name, thread;
	struct change self, total;
	uint64_t calls[SIDE_COUNT]; /* in a run, on average */
	bool is_present[SIDE_COUNT];
	bool is_inexact; /* in a trace, in any run */
	uint8_t kind;	 /* enum frame_kind */
};

struct diff {
	const struct comparison *comparison;
	enum grouping grouping;
	VEC(struct diff_row) rows;
	struct strset names;
};

/* Borrows the comparison. */
void diff_init(struct diff *diff, const struct comparison *comparison, enum grouping grouping);
void diff_deinit(struct diff *diff);

/* The largest change first. */
void diff_sort(struct diff *diff, enum row_order order);
