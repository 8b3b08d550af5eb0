#include "render/summary_heap.h"

#include "analysis/diff/heap_margin.h"
#include "analysis/tables/cost_table.h"
#include "profile/heap.h"
#include "render/name_fit.h"
#include "render/quantity.h"

enum { TOP_FUNCTIONS = 5, NAME_WIDTH = 58 };

static void write_top_functions(const struct view *view, const char *heading, FILE *out)
{
	SCOPED(cost_table_deinit) struct cost_table table;
	cost_table_init(&table, view, BY_FUNCTION, false);
	cost_table_sort(&table, ORDER_SELF);
	for (size_t i = 0; i < MIN(table.rows.len, TOP_FUNCTIONS) && table.rows.data[i].self; i++) {
		const struct cost_row *row = &table.rows.data[i];
		SCOPED(strbuf_deinit) struct strbuf name = {0};
		name_add_fitted(&name, row->name, NAME_WIDTH);
		if (!i)
			fprintf(out, "\n%9s    share  function\n", heading);
		fprintf(out, "%9s  %6.2f%%  %s\n", quantity_text(view, row->self).digits,
			cost_percent(row->self, view->total), strbuf_cstr(&name));
	}
}

static void write_margins(const struct view *peak, const struct view *live, FILE *out)
{
	double margin = heap_margin(peak);
	if (margin > 0)
		fprintf(out,
			"            sampling may put these off by %s and %s; --heap-interval 1 is exact\n",
			size_text(margin).digits, size_text(heap_margin(live)).digits);
}

void summary_write_heap(const struct profile *profile, FILE *out)
{
	AUTO(view_destroy) struct view *peak = NULL;
	AUTO(view_destroy) struct view *live = NULL;
	AUTO(error_destroy)
	struct error *err =
		view_create(profile, &(struct view_options){.metric = METRIC_PEAK_BYTES}, &peak)
			?: view_create(profile, &(struct view_options){.metric = METRIC_LIVE_BYTES}, &live);
	if (err)
		return;
	if (!peak->total) {
		fputs("\nHeap        no allocation was sampled\n", out);
		return;
	}
	fprintf(out, "\nHeap        %s at its peak; %s leaked, or still in use at the end\n",
		size_text((double)peak->total).digits,
		live->total ? size_text((double)live->total).digits : "nothing that was seen");
	write_margins(peak, live, out);
	fputs("            --metric shows " METRIC_ALLOC_BYTES ", " METRIC_ALLOC_COUNT ", " METRIC_PEAK_BYTES
	      " or " METRIC_LIVE_BYTES "\n",
	      out);
	write_top_functions(peak, "peak", out);
	write_top_functions(live, "leaked", out);
}
