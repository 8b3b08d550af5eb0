/* Waits by the program's own function that waited, and by what it waited in. */
#pragma once

#include "analysis/view/view.h"

struct wait_row {
	cost_t total, waits;
	uint32_t symbol; /* 0 if the stack has no frames */
	uint32_t callee; /* a symbol: what it called, or the wait's marker if that says more */
	uint32_t thread; /* NO_ID unless the view keeps threads apart */
};

struct wait_table {
	VEC(struct wait_row) rows; /* largest first */
	cost_t total;
};

void wait_table_init(struct wait_table *table, const struct view *view);
void wait_table_deinit(struct wait_table *table);

/* Whether the view has samples, and all of them are waits. */
bool view_has_only_waits(const struct view *view);
