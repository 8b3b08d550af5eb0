#include "render/report/costs/wait_rows.h"

#include "analysis/tables/wait_table.h"
#include "render/report/costs/rows.h"

enum {
	WAIT_NAME,
	WAIT_THREAD,
	WAIT_MODULE,
	WAIT_CALLEE,
	WAIT_TOTAL,
	WAIT_PERCENT,
	WAIT_COUNT,
	WAIT_COLUMN_COUNT
};

static const struct column columns[WAIT_COLUMN_COUNT] = {
	[WAIT_NAME] = {.key = "name", .title = "Function that waited", .type = COLUMN_NAME},
	[WAIT_THREAD] = {.key = "thread", .title = "Thread", .type = COLUMN_WORDS},
	[WAIT_MODULE] = {.key = "module", .title = "Module", .type = COLUMN_WORDS, .is_spare = true},
	[WAIT_CALLEE] = {.key = "waited_in", .title = "Waited in", .type = COLUMN_WORDS},
	[WAIT_TOTAL] = {.key = "total", .title = "", .type = COLUMN_COST},
	[WAIT_PERCENT] = {.key = "total_percent", .title = "Total", .type = COLUMN_PERCENT},
	[WAIT_COUNT] = {.key = "waits", .title = "Waits", .type = COLUMN_COUNT, .detail = 1},
};

struct wait_report {
	const struct view *view;
	struct wait_table table;
	struct strbuf scratch;
	struct sheet sheet;
};

static void fill(void *context, size_t index, struct cell *cells)
{
	struct wait_report *report = context;
	const struct view *view = report->view;
	const struct wait_row *row = &report->table.rows.data[index];
	const struct symbol *symbol = &view->symbols.data[row->symbol];
	report->scratch.len = 0;
	if (row->thread != NO_ID)
		thread_add_label(&report->scratch, view->profile, row->thread, true);
	cells[WAIT_NAME].text = row->symbol ? symbol->name : STR(NO_FRAMES_NAME);
	cells[WAIT_THREAD].text = strbuf_str(&report->scratch);
	cells[WAIT_MODULE].text = str_from(profile_module_name(view->profile, symbol->module));
	cells[WAIT_CALLEE].text = view->symbols.data[row->callee].name;
	cells[WAIT_TOTAL] = (struct cell){.number = row->total, .tint = TINT_FAINT};
	cells[WAIT_PERCENT] = percent_cell(row->total, view->total);
	cells[WAIT_COUNT].number = row->waits;
}

static void wait_report_init(struct wait_report *report, const struct view *view,
			     const struct report_options *options, uint64_t limit)
{
	*report = (struct wait_report){.view = view};
	wait_table_init(&report->table, view);
	size_t count = PARTITION_POINT(i, report->table.rows.len,
				       !report_omits(view, options, report->table.rows.data[i].total));
	uint64_t hidden = view->options.per_thread ? 0 : COLUMN_BIT(WAIT_THREAD);
	report->sheet = (struct sheet){.view = view,
				       .columns = columns,
				       .shown = (COLUMN_BIT(WAIT_COLUMN_COUNT) - 1) & ~hidden,
				       .row_count = limit ? MIN(limit, count) : count,
				       .fill = fill,
				       .context = report};
}

static void wait_report_deinit(struct wait_report *report)
{
	wait_table_deinit(&report->table);
	strbuf_deinit(&report->scratch);
}

void wait_rows_write_text(const struct view *view, const struct report_options *options, uint64_t limit,
			  FILE *out)
{
	SCOPED(wait_report_deinit) struct wait_report report;
	wait_report_init(&report, view, options, limit);
	sheet_write_text(&report.sheet, &options->style, out);
	cost_t omitted = 0;
	for (size_t i = report.sheet.row_count; i < report.table.rows.len; i++)
		omitted += report.table.rows.data[i].total;
	if (report.sheet.row_count < report.table.rows.len)
		fprintf(out, "\nLeft out: %zu of %zu places that waited, with %.2f%%.\n",
			report.table.rows.len - report.sheet.row_count, report.table.rows.len,
			cost_percent(omitted, view->total));
}

void wait_rows_write_json(const struct view *view, const struct report_options *options,
			  struct json_writer *json)
{
	SCOPED(wait_report_deinit) struct wait_report report;
	wait_report_init(&report, view, options, options->limit);
	if (report.table.rows.len)
		sheet_write_json(&report.sheet, json, "waits");
}
