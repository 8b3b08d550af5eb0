/* One run in a comparison: its view, and what noise.h needs to know of how it was sampled. */
#pragma once

#include "analysis/diff/noise.h"
#include "analysis/view/view.h"

struct run {
	const struct view *view;
	const char *name;
	struct sampling sampling; /* in true units, without the view's decimals */
	double period;		  /* where weights are counts: how much one sample added */
	uint32_t size_label;	  /* where they are bytes: the name of the label with an allocation's own */
	/* The view, but each tally's `samples` holds the squares of its weights. So any table or tree that is
	 * made from it has summed those too, and run_measure() reads them back. */
	struct view squared;
};

/* Borrows both. */
void run_init(struct run *run, const struct view *view, const char *name);
void run_deinit(struct run *run);

/* What a sample of the view's metric adds to the `squares` of a measure. */
double run_sample_squares(const struct run *run, const struct sample *sample);

/* A cost in `squared`, and the samples behind it there. */
struct run_cost {
	cost_t cost, squares;
};

struct measure run_measure(const struct run *run, struct run_cost cost);
