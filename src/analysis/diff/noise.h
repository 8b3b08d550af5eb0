/*
 * What is noise in a comparison. Every table, picture and gate asks here, and viewer/src/rules/noise.ts is
 * the same rule; tests/rules.tsv holds both to the same examples.
 *
 * A clock samples at even intervals, so its total is nearly exact and only its division among functions is
 * random: n s (1 - s) is the variance of a share s of n samples. Where weights differ, the sum of their
 * squares takes the place of a count, and so each cost travels with that sum. How much the program itself
 * varies shows only between runs. With several, the test is Student's, on whichever variance is larger.
 *
 * Thousands of rows are tested at once, so they share one small chance of a false alarm, and a row's part in
 * that grows with its cost. Thus a verdict depends on the row's own figures and not on how many others there
 * are, and a table and a picture agree.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum side { BEFORE, AFTER, SIDE_COUNT };

/* A cost in one run, and the sum of the squares of the sampled weights in it: 0 if it is exact. */
struct measure {
	double cost, squares;
};

/* How one run was sampled. Zero-initialized is exact. */
struct sampling {
	struct measure whole; /* of what is compared */
	double all_squares;   /* before any filter */
	double step;	      /* the weight of a typical sample */
	double evenness; /* 1 if the total is fixed, as a clock's is; 0 if each sample is drawn by chance */
};

/* A side's runs, which are borrowed. There is at least one. */
struct runs {
	const struct sampling *samplings;
	size_t count;
};

enum { NOISE_LEVELS = 24 };

struct noise_test {
	struct runs sides[SIDE_COUNT];
	bool normalize;			      /* each cost counts as a share of its run's whole */
	double wholes[SIDE_COUNT];	      /* the means */
	double critical_values[NOISE_LEVELS]; /* of t, for a row with 2^-level of the whole */
	double interval_factors[SIDE_COUNT];
};

/* In the unit of the costs, or in shares of 1 if they are normalized. */
struct verdict {
	double means[SIDE_COUNT];
	double intervals[SIDE_COUNT]; /* half the width of each mean's 95% confidence interval */
	double margin;		      /* the largest change that would be noise */
	bool is_noise;		      /* it changed, but by no more than that */
};

void noise_test_init(struct noise_test *test, struct runs before, struct runs after, bool normalize);
/* `measures` has one for each run: those before, then those after. */
struct verdict noise_judge(const struct noise_test *test, const struct measure *measures);
