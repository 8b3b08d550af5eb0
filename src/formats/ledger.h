/* A view's tallies with the other metrics beside them, for the formats that hold several at once. */
#pragma once

#include "analysis/view/view.h"

/* These formats have whole numbers only, so a metric with fractions gets this before its unit. */
#define MILLIONTHS_PREFIX "millionths of "

struct ledger_column {
	const char *name;
	char *unit;
};

struct ledger {
	VEC(struct ledger_column) columns; /* the view's metric first */
	VEC(struct tally) rows;		   /* their figures are of the first column */
	VEC(cost_t) costs;		   /* row by row */
};

void ledger_init(struct ledger *ledger, const struct view *view);
/* Keeps samples with different labels apart. A row's `value` is its set of labels. */
void ledger_init_by_labels(struct ledger *ledger, const struct view *view);
void ledger_deinit(struct ledger *ledger);

static inline cost_t *ledger_costs(const struct ledger *ledger, size_t row)
{
	return &ledger->costs.data[row * ledger->columns.len];
}
