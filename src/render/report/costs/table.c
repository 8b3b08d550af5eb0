#include "analysis/tables/wait_table.h"
#include "render/report/costs/command_fit.h"
#include "render/report/costs/ratio_columns.h"
#include "render/report/costs/rows.h"
#include "render/report/costs/wait_rows.h"
#include "render/report/header.h"
#include "render/report/waits/causes.h"

enum { WAITS_BESIDE_FUNCTIONS = 10, SHORT_TABLE_ROWS = 10 };

struct table_report {
	struct cost_table table;
	struct ratios ratios;
	struct strbuf scratch;
};

static void table_report_deinit(struct table_report *report)
{
	cost_table_deinit(&report->table);
	ratios_deinit(&report->ratios);
	strbuf_deinit(&report->scratch);
}

static void fill_process(const struct profile *profile, const struct thread *thread, struct cell *cells)
{
	const struct process_info *process = &profile->processes.data[thread->process];
	bool has_lifetime = process->start != NO_TIME && process->end != NO_TIME;
	cells[AT_PID] = (struct cell){.number = thread->pid, .is_absent = thread->pid == NO_PID};
	cells[AT_PARENT_PID] =
		(struct cell){.number = process->parent_pid, .is_absent = process->parent_pid == NO_PID};
	cells[AT_LIFETIME] =
		(struct cell){.number = (cost_t)process->end - process->start, .is_absent = !has_lifetime};
	cells[AT_CGROUP].text = profile_str(profile, process->cgroup);
}

static void fill(void *context, size_t row, struct cell *cells)
{
	struct table_report *report = context;
	const struct view *view = report->table.view;
	report_fill_row(view, &report->table.rows.data[row], &report->scratch, cells);
	if (report->ratios.divisors.view)
		ratios_fill(&report->ratios, view, &report->table.rows.data[row], cells);
	if (report->table.grouping == BY_COMMAND)
		fill_process(view->profile, &view->profile->threads.data[report->table.rows.data[row].thread],
			     cells);
}

/* Drops what --min-percent and --limit leave out, and says so in `footer`. */
static void prune(struct cost_table *table, const struct report_options *options, struct strbuf *footer)
{
	size_t kept = 0;
	cost_t omitted = 0;
	bool is_brief =
		options->is_brief && options->order == ORDER_SELF && table->rows.len > SHORT_TABLE_ROWS;
	vec_foreach (row, &table->rows) {
		if ((is_brief && !row->self && !row->calls) ||
		    report_omits(table->view, options,
				 options->order == ORDER_SELF ? row->self : row->total) ||
		    (options->limit && kept == options->limit))
			omitted += row->self;
		else
			table->rows.data[kept++] = *row;
	}
	if (kept < table->rows.len && is_brief && !omitted)
		strbuf_printf(footer,
			      "Left out: %zu of %zu rows, which have no self cost. --sort total or --all "
			      "shows them.",
			      table->rows.len - kept, table->rows.len);
	else if (kept < table->rows.len)
		strbuf_printf(footer, "Left out: %zu of %zu rows, with %.2f%% of the self cost.%s",
			      table->rows.len - kept, table->rows.len,
			      cost_percent(omitted, table->view->total),
			      kept && kept == options->limit ? " --all shows them." : "");
	table->rows.len = kept;
}

/* Text has no use for a column that repeats another. */
static uint64_t repeated_columns(enum grouping grouping)
{
	if (grouping_is_of_samples(grouping))
		return COLUMN_BIT(AT_SELF) | COLUMN_BIT(AT_SELF_PERCENT) | COLUMN_BIT(AT_PER_SELF) |
		       COLUMN_BIT(AT_SELF_RATIO);
	return grouping == BY_FUNCTION ? 0 : COLUMN_BIT(AT_MODULE);
}

void report_write_table(const struct view *view, const struct report_options *options, FILE *out)
{
	bool shows_waits = options->is_plain && options->style.format == REPORT_TEXT;
	if (shows_waits && !view->options.per_thread && causes_write_text(view, options, out))
		return;
	if (shows_waits && view_has_only_waits(view)) {
		header_write_text(view, options->title, &options->style, out);
		wait_rows_write_text(view, options, options->limit, out);
		return;
	}
	SCOPED(table_report_deinit) struct table_report report = {0};
	cost_table_init(&report.table, view, options->grouping, view->options.per_thread);
	cost_table_add_call_stats(&report.table);
	cost_table_sort(&report.table, options->order);
	SCOPED(strbuf_deinit) struct strbuf footer = {0};
	prune(&report.table, options, &footer);
	call_columns_add_legend(view, &footer);
	if (options->per) {
		ratios_init(&report.ratios, options->per, options->grouping);
		ratios_add_legend(&report.ratios, view, &footer);
	}
	if (view->options.waits_at_caller)
		strbuf_join(&footer, "\n", "Each wait counts where the program's own code waited.");
	struct sheet sheet = {.view = view,
			      .columns = report_columns,
			      .shown = report_usual_columns(view, options->grouping) |
				       call_columns_shown(view, options) | (options->per ? RATIO_COLUMNS : 0),
			      .name_title = options->grouping == BY_LABEL ? view->options.by_label
									  : grouping_title(options->grouping),
			      .fit_name = options->grouping == BY_COMMAND ? command_add_fitted : NULL,
			      .row_count = report.table.rows.len,
			      .fill = fill,
			      .context = &report};
	if (options->style.format == REPORT_JSON) {
		SCOPED(report_json_deinit) struct json_writer json;
		report_json_init(&json, view, out);
		if (options->per)
			ratios_write_json(&report.ratios, view, &json);
		sheet_write_json(&sheet, &json, "rows");
		if (options->grouping == BY_FUNCTION) {
			wait_rows_write_json(view, options, &json);
			causes_write_json(view, options, &json);
		}
		return;
	}
	if (options->style.format == REPORT_TEXT)
		sheet.shown &= ~repeated_columns(options->grouping);
	report_write_sheet(&sheet, options, strbuf_str(&footer), out);
	if (shows_waits)
		wait_rows_write_text(view, options, options->limit ? WAITS_BESIDE_FUNCTIONS : 0, out);
}
