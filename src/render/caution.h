/* Why a view's figures cannot be taken as they stand. Every output takes its words from here. */
#pragma once

#include "analysis/view/view.h"

/* Each text is empty if there is nothing to say. */
struct caution {
	struct strbuf gap;	  /* by how much the samples miss the target's real CPU time */
	struct strbuf advice;	  /* the likely causes of that, each with its remedy, as sentences */
	struct strbuf faults;	  /* "stacks truncated: 3 (2.00% of the total); samples lost: 7" */
	double truncated_percent; /* of the view's total */
};

void caution_init(struct caution *caution, const struct view *view);
void caution_deinit(struct caution *caution);
/* Appends the gap and its advice, as one paragraph. */
void caution_add_gap(struct strbuf *out, const struct caution *caution);
/* The same for the metric of CPU time, if the profile has one, where there is no view. */
void caution_add_profile_gap(struct strbuf *out, const struct profile *profile);
