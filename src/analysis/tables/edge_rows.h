/*
 * An input that has a call graph but no stacks leaves exact figures in the profile's edges, and estimates in
 * its stacks. This puts the exact figures into the tables that have room for them.
 */
#pragma once

#include "analysis/tables/cost_rows.h"

/* Replaces the totals and call counts of a table by function or by call, and adds the rows that it lacks.
 * The self cost of a row by call stays an estimate. Only for a view that `has_exact_edges`. */
void edge_rows_apply(struct cost_table *table, uint32_t thread);
