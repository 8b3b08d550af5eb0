/* The way from the paths of `cairn diff` to a comparison. */
#pragma once

#include "analysis/diff/comparison.h"
#include "cli/common/profiles.h"

struct compared_runs {
	/* Those before, then those after. With one file, the second has a view but no profile of its own. */
	VEC(struct opened_profile) opened;
	struct comparison comparison;
};

/* Without paths after, the one before must be folded stacks with two counts, or the options have
 * --slower-than. Tells the user of each choice that it makes: of a metric, of normalizing, and of names to
 * merge. A side's time, unless it is NULL, takes the place of --time. Zero-initialize first. */
struct error *compared_runs_init(struct compared_runs *runs, const struct profile_options *shared,
				 const name_vec paths[SIDE_COUNT], const char *const times[SIDE_COUNT],
				 bool normalize);
void compared_runs_deinit(struct compared_runs *runs);
