#include "render/html/edges.h"

#include "analysis/tables/cost_table.h"

/* Each row is [caller, callee, total, calls]. By function, the caller is 0. */
static void write_rows(struct json_writer *json, struct stack_import *import, const struct view *view,
		       enum grouping grouping)
{
	SCOPED(cost_table_deinit) struct cost_table table;
	cost_table_init(&table, view, grouping, false);
	vec_foreach (row, &table.rows) {
		if (!row->symbol || (grouping == BY_CALL && !row->caller))
			continue;
		json_begin_array(json, NULL);
		json_uint(json, NULL, row->caller ? stack_import_symbol(import, row->caller) : 0);
		json_uint(json, NULL, stack_import_symbol(import, row->symbol));
		json_number(json, NULL, cost_text(row->total, view->decimals).digits);
		json_uint(json, NULL, row->calls);
		json_end_array(json);
	}
}

void edges_write(struct json_writer *json, struct page_tables *tables, const struct page_run *run,
		 size_t index)
{
	vec_foreach (metric, &run->metrics) {
		if (metric->shown_as == NO_ID || !metric->view->has_exact_edges)
			continue;
		SCOPED(stack_import_deinit) struct stack_import import;
		stack_import_init(&import, tables, run->view);
		json_begin_object(json, NULL);
		json_uint(json, "metric", metric->shown_as);
		json_uint(json, "run", index);
		json_begin_array(json, "rows");
		write_rows(json, &import, metric->view, BY_FUNCTION);
		write_rows(json, &import, metric->view, BY_CALL);
		json_end_array(json);
		json_end_object(json);
	}
}
