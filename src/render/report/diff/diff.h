/* What `cairn diff` writes, other than pictures. */
#pragma once

#include "analysis/diff/diff.h"
#include "formats/format.h"
#include "render/report/sheet.h"

/* "a.cairn", or "a.cairn and 4 more". It may hold any bytes. */
void diff_add_side_name(struct strbuf *out, const struct comparison *comparison, enum side side);

/* The first `limit` rows in their present order, or all for 0. */
void diff_write_table(const struct diff *diff, struct report_style style, uint64_t limit, FILE *out);

/* Folded stacks with two counts, as FlameGraph's differential graphs take them. */
struct error *diff_write_folded(const struct comparison *comparison, const struct write_options *options,
				FILE *out);
