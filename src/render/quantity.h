/* Costs as people read them. Machine-readable outputs use cost_text(), which is exact. */
#pragma once

#include "analysis/view/view.h"

/* "1.23 ms": three significant digits. */
struct cost_text duration_text(double nanoseconds);
/* A cost of the view: a duration if it is one, else exact up to seven digits and like "12.3G" beyond. */
struct cost_text quantity_text(const struct view *view, cost_t cost);
/* What to call it in a sentence: "1.23 s", "45 samples", "12.3G cycles". */
void quantity_add_phrase(struct strbuf *out, const struct view *view, cost_t cost);
