/* A page shows one run of a program or, in a diff, several. It has all the metrics of each. */
#pragma once

#include "analysis/view/view.h"

struct page_metric {
	uint32_t shown_as;	 /* among the page's metrics; or NO_ID, and then there is no view */
	const struct view *view; /* of this metric, under the run's filters */
	struct view *made;	 /* the same, unless the run came with it */
};

struct page_run {
	const struct view *view;
	const char *name;
	bool is_baseline;		 /* from before the change */
	VEC(struct page_metric) metrics; /* for each of its profile's */
};

/* Borrows the views and the name. The metrics of `main` are the page's. */
void page_run_init(struct page_run *run, const struct view *view, const struct view *main, const char *name);
void page_run_deinit(struct page_run *run);

/* A view like `view`, but of this metric and weighting; or NULL if there can be none. */
struct view *view_of_metric(const struct view *view, uint32_t metric, enum weighting weighting);
