/*
 * Self and total cost by function, or by another property of frames or threads. A total counts a sample once,
 * however often the row's subject is on its stack.
 */
#pragma once

#include "analysis/tables/cost_rows.h"

const char *grouping_title(enum grouping grouping);

/* Borrows the view. With `per_thread`, each thread has rows of its own. */
void cost_table_init(struct cost_table *table, const struct view *view, enum grouping grouping,
		     bool per_thread);
void cost_table_deinit(struct cost_table *table);
/* For a view of a trace, gives each row its `stats`. Only before the rows are sorted or dropped. */
void cost_table_add_call_stats(struct cost_table *table);

/* In the order of the words of --sort. */
enum row_order { ORDER_SELF, ORDER_TOTAL, ORDER_CALLS, ORDER_ALPHABET };

/* Largest magnitude first. Ties go by the other figures, then by name. */
void cost_table_sort(struct cost_table *table, enum row_order order);
