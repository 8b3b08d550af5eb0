/* The verdict of `cairn diff --fail-above`. */
#pragma once

#include "analysis/diff/diff.h"

/* In the order of the words of --gate. */
enum gate_scope { GATE_ROWS, GATE_WHOLE };

struct gate {
	double limit; /* in percent of the whole before */
	int scope;    /* enum gate_scope. The rows include the whole */
};

/* An error that names what grew by more than the limit and by more than noise, or that says why the runs
 * cannot be judged. If it passes on less evidence than the limit suggests, `caution` says so. */
struct error *gate_check(const struct gate *gate, const struct diff *diff, struct strbuf *caution);
