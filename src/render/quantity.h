/* Costs as people read them. Machine-readable outputs use cost_text(), which is exact.
 * viewer/src/rules/units.ts is the same rule, and tests/rules.tsv holds both to the same examples. */
#pragma once

#include "analysis/view/view.h"

/* "1.23 ms": three significant digits. */
struct cost_text duration_text(double nanoseconds);
/* "1.23 MiB", likewise. */
struct cost_text size_text(double bytes);

/* A duration or a size if the unit is one; else exact up to seven digits, and like "12.3G" beyond. */
struct cost_text unit_text(const char *unit, cost_t cost, unsigned decimals);
/* Whether that text says what the unit is. */
bool unit_is_shown(const char *unit);

/* "samples", or "sample" if the count reads "1". */
struct str noun_for_count(const char *plural, const char *count);

/* unit_text() for a cost of the view. */
struct cost_text quantity_text(const struct view *view, cost_t cost);
/* What to call it in a sentence: "1.23 s", "45 samples", "12.3G cycles". */
void quantity_add_phrase(struct strbuf *out, const struct view *view, cost_t cost);
