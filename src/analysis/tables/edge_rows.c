#include "analysis/tables/edge_rows.h"

#include <sys/param.h>

#include "base/map.h"

struct rows {
	struct cost_table *table;
	struct map index; /* by caller and symbol */
	uint32_t thread;
};

static struct cost_row *row_for(struct rows *rows, uint32_t caller, uint32_t symbol)
{
	struct cost_table *table = rows->table;
	uint32_t *at = map_slot(&rows->index, id_pair(caller, symbol));
	if (*at == NO_ID)
		*at = (uint32_t)vec_push(&table->rows,
					 (struct cost_row){.symbol = symbol,
							   .caller = caller,
							   .module = table->view->symbols.data[symbol].module,
							   .thread = rows->thread});
	return &table->rows.data[*at];
}

/* Rows with caller 0 first get each function's own figures. By call, what its callers explain is then taken
 * from those, which leaves the part that has no caller. */
static void add_edge(struct rows *rows, const struct edge *edge)
{
	const uint32_t *symbol_of = rows->table->view->symbol_of_function;
	uint32_t caller = symbol_of[edge->caller], callee = symbol_of[edge->callee];
	bool by_call = rows->table->grouping == BY_CALL;
	if (!edge->caller || by_call) {
		struct cost_row *row = row_for(rows, caller, callee);
		row->total += edge->cost;
		row->calls += edge->calls;
	}
	if (!edge->caller)
		return;
	/* Overloads share a symbol, so the total of one may be within that of another. */
	struct cost_row *own = row_for(rows, 0, callee);
	if (edge->caller != edge->callee && (by_call || caller == callee))
		own->total -= edge->cost;
	if (by_call)
		own->calls -= edge->calls;
}

void edge_rows_apply(struct cost_table *table, uint32_t thread)
{
	const struct view *view = table->view;
	struct rows rows = {.table = table, .thread = thread};
	vec_foreach (row, &table->rows) {
		*map_slot(&rows.index, id_pair(row->caller, row->symbol)) =
			(uint32_t)(row - table->rows.data);
		row->total = 0;
	}
	vec_foreach (edge, &view->profile->edges)
		if (edge->metric == view->metric)
			add_edge(&rows, edge);
	map_deinit(&rows.index);

	size_t kept = 0;
	vec_foreach (row, &table->rows) {
		/* Writers that count recursion at each level state more than the whole. */
		row->total = MIN(row->total, view->total);
		if (table->grouping == BY_FUNCTION)
			row->total = MAX(row->total, row->self);
		if (table->grouping == BY_FUNCTION || row->total > 0 || (row->caller && row->calls))
			table->rows.data[kept++] = *row;
	}
	table->rows.len = kept;
}
