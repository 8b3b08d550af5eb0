/*
 * A profile as servers take it: summed by minute, service, metric and stack. Servers keep a series for each
 * set of labels, so process ids and numeric labels are left out.
 */
#pragma once

#include "cli/push/endpoint.h"

struct sum {
	uint32_t window, group, metric;
	uint32_t thread, labels, stack; /* the thread stands for all that look the same */
	cost_t value, samples;
};

/* What all processes with the same labels have. Both point into the profile. */
struct group {
	struct str service, container;
};

struct sums {
	const struct view *view;
	const struct endpoint *endpoint;
	struct interval times; /* on the wall clock */
	uint32_t windows;
	VEC(struct group) groups;
	VEC(struct sum) rows; /* the same view always gives the same rows in the same order */
};

/* Borrows both. */
void sums_init(struct sums *sums, const struct view *view, const struct endpoint *endpoint);
void sums_deinit(struct sums *sums);
