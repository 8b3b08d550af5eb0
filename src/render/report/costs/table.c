#include "render/report/costs/rows.h"

struct table_report {
	struct cost_table table;
	struct strbuf scratch;
};

static void table_report_deinit(struct table_report *report)
{
	cost_table_deinit(&report->table);
	strbuf_deinit(&report->scratch);
}

static void fill(void *context, size_t row, struct cell *cells)
{
	struct table_report *report = context;
	report_fill_row(report->table.view, &report->table.rows.data[row], &report->scratch, cells);
}

/* Drops what --min-percent and --limit leave out, and says so in `footer`. */
static void prune(struct cost_table *table, const struct report_options *options, struct strbuf *footer)
{
	size_t kept = 0;
	cost_t omitted = 0;
	vec_foreach (row, &table->rows) {
		if (report_omits(table->view, options,
				 options->order == ORDER_SELF ? row->self : row->total) ||
		    (options->limit && kept == options->limit))
			omitted += row->self;
		else
			table->rows.data[kept++] = *row;
	}
	if (kept < table->rows.len)
		strbuf_printf(footer, "Left out: %zu of %zu rows, with %.2f%% of the self cost.%s",
			      table->rows.len - kept, table->rows.len,
			      cost_percent(omitted, table->view->total),
			      kept && kept == options->limit ? " --all shows them." : "");
	table->rows.len = kept;
}

/* Text has no use for a column that repeats another. */
static uint64_t repeated_columns(enum grouping grouping)
{
	if (grouping == BY_THREAD || grouping == BY_PROCESS)
		return COLUMN_BIT(AT_SELF) | COLUMN_BIT(AT_SELF_PERCENT);
	return grouping == BY_FUNCTION ? 0 : COLUMN_BIT(AT_MODULE);
}

void report_write_table(const struct view *view, const struct report_options *options, FILE *out)
{
	SCOPED(table_report_deinit) struct table_report report = {0};
	cost_table_init(&report.table, view, options->grouping, view->options.per_thread);
	cost_table_add_call_stats(&report.table);
	cost_table_sort(&report.table, options->order);
	SCOPED(strbuf_deinit) struct strbuf footer = {0};
	prune(&report.table, options, &footer);
	call_columns_add_legend(view, &footer);
	struct sheet sheet = {.view = view,
			      .columns = report_columns,
			      .shown = report_usual_columns(view, options->grouping) |
				       call_columns_shown(view, options),
			      .name_title = grouping_title(options->grouping),
			      .row_count = report.table.rows.len,
			      .fill = fill,
			      .context = &report};
	if (options->style.format == REPORT_JSON) {
		SCOPED(report_json_deinit) struct json_writer json;
		report_json_init(&json, view, out);
		sheet_write_json(&sheet, &json, "rows");
		return;
	}
	if (options->style.format == REPORT_TEXT)
		sheet.shown &= ~repeated_columns(options->grouping);
	report_write_sheet(&sheet, options, strbuf_str(&footer), out);
}
