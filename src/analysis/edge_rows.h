/*
 * An input that has a call graph but no stacks leaves exact figures in the profile's edges, and estimates in
 * its stacks. This puts the exact figures into the tables that have room for them.
 */
#pragma once

#include "analysis/cost_table.h"

/* Whether the view's stacks are such estimates. */
bool view_is_estimated(const struct view *view);
/* Whether the edges describe just what the view shows: nothing was merged in, and no filter changed it. */
bool view_has_exact_edges(const struct view *view);
/* Whether tables by function and by call have call counts. */
bool view_has_call_counts(const struct view *view);

/* Replaces the totals and call counts of a table by function or by call, and adds the rows that it lacks.
 * The self cost of a row by call stays an estimate. Needs view_has_exact_edges(). */
void edge_rows_apply(struct cost_table *table, uint32_t thread);
