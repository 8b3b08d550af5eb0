/*
 * Two views compared row by row. Rows are matched by name, and threads by theirs, since ids, addresses and
 * even the names of modules differ between runs and formats.
 */
#pragma once

#include "analysis/diff/noise.h"
#include "analysis/tables/cost_table.h"

struct diff_options {
	int grouping;	/* enum grouping */
	bool normalize; /* compare shares, as if both totals were the one after */
};

/* Self or total cost, on both sides. */
struct change {
	cost_t costs[SIDE_COUNT]; /* each in its own view's unit */
	cost_t samples[SIDE_COUNT];
	cost_t growth;	/* in the unit of the diff's `scale` */
	double percent; /* the growth, of the whole before */
	bool is_noise;	/* not zero, but no more than sampling alone is likely to cause */
};

struct diff_row {
	struct str name, thread;
	struct change self, total;
	uint64_t calls[SIDE_COUNT];
	bool is_present[SIDE_COUNT];
	bool is_inexact; /* in a trace, on either side */
	uint8_t kind;	 /* enum frame_kind */
};

struct diff {
	const struct view *views[SIDE_COUNT];
	const struct view *scale; /* one of them */
	struct diff_options options;
	struct change whole;
	VEC(struct diff_row) rows;
	struct strset names;
};

/* Whether their costs can be compared without normalizing. */
bool diff_units_agree(const struct view *before, const struct view *after);

/* Borrows the views, which should have been made with `names_only`. */
void diff_init(struct diff *diff, const struct view *before, const struct view *after,
	       struct diff_options options);
void diff_deinit(struct diff *diff);

/* The largest change first. */
void diff_sort(struct diff *diff, enum row_order order);

/* Whether it grew by more than `percent` of the whole before, and by more than noise. */
static inline bool change_exceeds(const struct change *change, double percent)
{
	return change->percent > percent && !change->is_noise;
}
