/*
 * One or more runs before a change, and one or more after it. Tables and pictures each sum their own rows or
 * boxes in every run, and have them judged here.
 */
#pragma once

#include "analysis/diff/run.h"

/* A cost on both sides. With several runs, these are means. */
struct change {
	cost_t costs[SIDE_COUNT];     /* each in the unit of its side's view */
	cost_t intervals[SIDE_COUNT]; /* likewise: half the width of the 95% confidence interval */
	double compared[SIDE_COUNT];  /* the same costs in one unit, or as shares if they are normalized */
	cost_t growth;		      /* in the unit of the comparison's `scale` */
	double percent;		      /* the growth, of the whole before */
	double margin_percent;	      /* the largest that would be noise */
	bool is_noise;		      /* not zero, but within that margin */
};

struct comparison {
	VEC(struct run) runs; /* those before, then those after */
	size_t counts[SIDE_COUNT];
	bool normalize; /* compare shares, as if both totals were the one after */

	/* Each is like its side's first view, but has the mean totals and no tallies. */
	struct view sides[SIDE_COUNT];
	const struct view *scale; /* one of them */
	struct change whole;
	struct sampling *samplings;
	struct noise_test test;
};

/* Whether their costs can be compared without normalizing. */
bool views_have_one_unit(const struct view *a, const struct view *b);

/* Zero-initialize, add the runs before and then those after, and finish. The views are borrowed. They should
 * have been made with `names_only`, and those of a side must have one unit. */
void comparison_add(struct comparison *comparison, enum side side, const struct view *view, const char *name);
void comparison_finish(struct comparison *comparison, bool normalize);
void comparison_deinit(struct comparison *comparison);

static inline enum side comparison_side(const struct comparison *comparison, size_t run)
{
	return run < comparison->counts[BEFORE] ? BEFORE : AFTER;
}

static inline const struct run *comparison_runs(const struct comparison *comparison, enum side side)
{
	return comparison->runs.data + (side == BEFORE ? 0 : comparison->counts[BEFORE]);
}

static inline bool comparison_has_means(const struct comparison *comparison)
{
	return comparison->runs.len > SIDE_COUNT;
}

/* `costs` has one for each run. */
struct change comparison_judge(const struct comparison *comparison, const struct run_cost *costs);
