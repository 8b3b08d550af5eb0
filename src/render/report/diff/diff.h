/* What `cairn diff` writes, other than pictures. */
#pragma once

#include "analysis/diff/diff.h"
#include "formats/format.h"
#include "render/report/sheet.h"

struct diff_report_options {
	const char *titles[SIDE_COUNT];
	struct report_style style;
	uint64_t limit; /* 0 for none */
};

/* The rows in their present order. */
void diff_write_table(const struct diff *diff, const struct diff_report_options *options, FILE *out);

/* Folded stacks with two counts, as FlameGraph's differential graphs take them. */
struct error *diff_write_folded(const struct view *before, const struct view *after, bool normalize,
				const struct write_options *options, FILE *out);
