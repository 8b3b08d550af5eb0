#include "render/html/edges.h"

#include "analysis/tables/cost_table.h"

/* Each row is [caller, callee, total, calls]. By function, the caller is 0. */
static void write_rows(struct json_writer *json, struct stack_import *import, enum grouping grouping)
{
	SCOPED(cost_table_deinit) struct cost_table table;
	cost_table_init(&table, import->view, grouping, false);
	vec_foreach (row, &table.rows) {
		if (!row->symbol || (grouping == BY_CALL && !row->caller))
			continue;
		json_begin_array(json, NULL);
		json_uint(json, NULL, row->caller ? stack_import_symbol(import, row->caller) : 0);
		json_uint(json, NULL, stack_import_symbol(import, row->symbol));
		json_number(json, NULL, cost_text(row->total, import->view->decimals).digits);
		json_uint(json, NULL, row->calls);
		json_end_array(json);
	}
}

static void write_metric(const struct series_output *output, const struct view *view, uint32_t metric)
{
	uint32_t shown_as = series_page_metric(output->main, view, metric);
	struct view_options options = view->options;
	options.metric = profile_string(view->profile, view->profile->metrics.data[metric].name);
	AUTO(view_destroy) struct view *its = NULL;
	AUTO(error_destroy) struct error *error = view_create(view->profile, &options, &its);
	if (error || shown_as == NO_ID || its->metric != metric || !its->has_exact_edges)
		return;
	SCOPED(stack_import_deinit) struct stack_import import;
	stack_import_init(&import, output->tables, its);
	json_begin_object(output->json, NULL);
	json_uint(output->json, "metric", shown_as);
	json_bool(output->json, "isBaseline", view != output->main);
	json_begin_array(output->json, "rows");
	write_rows(output->json, &import, BY_FUNCTION);
	write_rows(output->json, &import, BY_CALL);
	json_end_array(output->json);
	json_end_object(output->json);
}

void edges_write_all(const struct series_output *output, const struct view *view)
{
	for (uint32_t i = 0; view->profile->edges.len && i < view->profile->metrics.len; i++)
		write_metric(output, view, i);
}
