#include "base/map.h"
#include "render/report/calls/call_detail.h"
#include "render/report/costs/rows.h"

enum relation { RELATION_CALLER, RELATION_ITSELF, RELATION_CALLEE };

static const struct {
	const char *word, *key, *lead;
} relations[] = {
	[RELATION_CALLER] = {"caller", "callers", "from "},
	[RELATION_ITSELF] = {"function", "rows", ""},
	[RELATION_CALLEE] = {"callee", "callees", "  to "},
};

/* The function itself, or what was spent in its calls from one caller or to one callee. */
struct relative {
	struct cost_row row;
	cost_t whole; /* the function's total in the same thread */
	enum relation relation;
};

struct function_report {
	const struct view *view;
	const struct report_options *options;
	struct cost_table functions, calls;
	VEC(struct relative) relatives;
	size_t first; /* the one in the sheet's row 0 */
	size_t omitted;
	struct strbuf scratch;
};

static void function_report_deinit(struct function_report *report)
{
	cost_table_deinit(&report->functions);
	cost_table_deinit(&report->calls);
	vec_deinit(&report->relatives);
	strbuf_deinit(&report->scratch);
}

static void add_relative(struct function_report *report, const struct cost_row *row, enum relation relation,
			 cost_t whole)
{
	if (report_omits(report->view, report->options, row->total))
		report->omitted++;
	else
		vec_push(&report->relatives, (struct relative){*row, whole, relation});
}

static struct cost_row named_for_caller(const struct cost_table *functions, const struct map *rows,
					struct cost_row call)
{
	uint32_t at = map_get(rows, id_pair(call.thread, call.caller));
	struct cost_row caller = {.name = STR("[no caller]"), .kind = FRAME_MARKER};
	if (call.caller && at != NO_ID)
		caller = functions->rows.data[at];
	call.name = caller.name;
	call.symbol = caller.symbol;
	call.module = caller.module;
	call.kind = caller.kind;
	call.inlined = caller.inlined;
	return call;
}

static void find_relatives(struct function_report *report)
{
	const struct view *view = report->view;
	uint32_t symbol = report->options->symbol;
	struct cost_table *functions = &report->functions, *calls = &report->calls;
	cost_table_init(functions, view, BY_FUNCTION, view->options.per_thread);
	cost_table_init(calls, view, BY_CALL, view->options.per_thread);
	cost_table_add_call_stats(functions);
	cost_table_add_call_stats(calls);
	SCOPED(map_deinit) struct map rows = {0};
	vec_foreach (row, &functions->rows) {
		*map_slot(&rows, id_pair(row->thread, row->symbol)) = (uint32_t)(row - functions->rows.data);
		if (row->symbol == symbol)
			vec_push(&report->relatives, (struct relative){*row, row->total, RELATION_ITSELF});
	}
	vec_foreach (call, &calls->rows) {
		uint32_t itself = map_get(&rows, id_pair(call->thread, symbol));
		if (itself == NO_ID)
			continue;
		cost_t whole = functions->rows.data[itself].total;
		if (call->caller == symbol)
			add_relative(report, call, RELATION_CALLEE, whole);
		if (call->symbol == symbol) {
			struct cost_row caller = named_for_caller(functions, &rows, *call);
			add_relative(report, &caller, RELATION_CALLER, whole);
		}
	}
}

/* JSON has an array for each relation; elsewhere each thread has its callers above and callees below. */
static int compare_relatives(const void *left, const void *right, void *context)
{
	const struct relative *a = left, *b = right;
	const struct function_report *report = context;
	int by_relation = COMPARE(a->relation, b->relation);
	const int verdicts[] = {report->options->style.format == REPORT_JSON ? by_relation : 0,
				COMPARE(cost_abs(b->whole), cost_abs(a->whole)),
				COMPARE(a->row.thread, b->row.thread),
				by_relation,
				COMPARE(cost_abs(b->row.total), cost_abs(a->row.total)),
				str_compare(a->row.name, b->row.name),
				COMPARE(a->row.symbol, b->row.symbol)};
	return first_verdict(verdicts, ARRAY_LEN(verdicts));
}

static void fill(void *context, size_t index, struct cell *cells)
{
	struct function_report *report = context;
	const struct relative *relative = &report->relatives.data[report->first + index];
	report_fill_row(report->view, &relative->row, &report->scratch, cells);
	cells[AT_RELATION].text = str_from(relations[relative->relation].word);
	cells[AT_NAME].lead = str_from(relations[relative->relation].lead);
	cells[AT_SHARE] = percent_cell(relative->row.total, relative->whole);
	/* A call graph does not say how a function's own cost divides among its callers. */
	if (report->view->is_estimated && relative->relation != RELATION_ITSELF)
		cells[AT_SELF].is_absent = cells[AT_SELF_PERCENT].is_absent = true;
	if (relative->relation == RELATION_ITSELF) {
		cells[AT_SHARE].is_absent = true;
		cells[AT_NAME].tint = TINT_STRONG;
	}
}

static void write_json(struct function_report *report, struct sheet sheet, FILE *out)
{
	SCOPED(report_json_deinit) struct json_writer json;
	report_json_init(&json, report->view, out);
	for (enum relation relation = 0; relation < ARRAY_LEN(relations); relation++) {
		size_t end = PARTITION_POINT(i, report->relatives.len,
					     report->relatives.data[i].relation <= relation);
		sheet.row_count = end - report->first;
		sheet_write_json(&sheet, &json, relations[relation].key);
		report->first = end;
	}
	if (report->view->is_trace)
		call_detail_write_json(report->view, report->options->symbol, &json);
}

void report_write_function(const struct view *view, const struct report_options *options, FILE *out)
{
	SCOPED(function_report_deinit) struct function_report report = {.view = view, .options = options};
	find_relatives(&report);
	vec_sort(&report.relatives, compare_relatives, &report);
	struct sheet sheet = {.view = view,
			      .columns = report_columns,
			      .shown = report_usual_columns(view, BY_FUNCTION) | COLUMN_BIT(AT_RELATION) |
				       COLUMN_BIT(AT_SHARE) | call_columns_shown(view, options),
			      .row_count = report.relatives.len,
			      .fill = fill,
			      .context = &report};
	if (options->style.format == REPORT_JSON) {
		write_json(&report, sheet, out);
		return;
	}
	SCOPED(strbuf_deinit) struct strbuf footer = {0};
	if (report.omitted)
		strbuf_printf(&footer, "Left out: callers and callees below %g%% (%zu).",
			      options->min_percent, report.omitted);
	call_columns_add_legend(view, &footer);
	report_write_sheet(&sheet, options, strbuf_str(&footer), out);
	if (view->is_trace && options->style.format == REPORT_TEXT)
		call_detail_write_text(view, options->symbol, &options->style, out);
}
