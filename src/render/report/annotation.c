#include "render/report/annotation.h"

#include <inttypes.h>

#include "render/report/costs/rows.h"
#include "render/report/header.h"

enum {
	OF_THREAD,
	OF_FILE,
	OF_SELF,
	OF_SELF_PERCENT,
	OF_TOTAL,
	OF_TOTAL_PERCENT,
	OF_LINE,
	OF_ADDRESS,
	OF_TEXT,
	OF_END
};

static const struct column columns[OF_END] = {
	[OF_THREAD] = {.key = "thread", .type = COLUMN_WORDS},
	[OF_FILE] = {.key = "file", .type = COLUMN_WORDS},
	[OF_SELF] = {.key = "self", .type = COLUMN_COST},
	[OF_SELF_PERCENT] = {.key = "self_percent", .title = "Self", .type = COLUMN_PERCENT},
	[OF_TOTAL] = {.key = "total", .type = COLUMN_COST},
	[OF_TOTAL_PERCENT] = {.key = "total_percent", .title = "Total", .type = COLUMN_PERCENT},
	[OF_LINE] = {.key = "line", .title = "Line", .type = COLUMN_COUNT},
	[OF_ADDRESS] = {.key = "address", .title = "Address", .type = COLUMN_WORDS},
	[OF_TEXT] = {.key = "text", .title = "", .type = COLUMN_NAME, .is_verbatim = true},
};

struct annotation_report {
	const struct annotation *annotation;
	bool is_text;
	id_vec shown; /* entries */
	struct strbuf thread, address;
};

static void annotation_report_deinit(struct annotation_report *report)
{
	vec_deinit(&report->shown);
	strbuf_deinit(&report->thread);
	strbuf_deinit(&report->address);
}

/* Text leaves blank what is zero or stands in the line above. */
static void simplify(const struct annotation_entry *entry, struct cell *cells)
{
	cells[OF_SELF_PERCENT].is_absent = !entry->self;
	cells[OF_TOTAL_PERCENT].is_absent = !entry->total;
	cells[OF_LINE].is_absent |= entry->kind != ENTRY_SOURCE;
	if (entry->kind == ENTRY_HEADING)
		cells[OF_TEXT].tint = TINT_STRONG;
	else if (entry->kind == ENTRY_GAP)
		cells[OF_TEXT].lead = STR("…");
	else if (entry->kind == ENTRY_INSTRUCTION)
		cells[OF_TEXT] = (struct cell){.lead = STR("    "), .text = entry->text, .tint = TINT_KERNEL};
}

static void fill(void *context, size_t index, struct cell *cells)
{
	struct annotation_report *report = context;
	const struct view *view = report->annotation->view;
	const struct annotation_entry *entry = &report->annotation->entries.data[report->shown.data[index]];
	report->thread.len = report->address.len = 0;
	if (entry->thread != NO_ID)
		thread_add_label(&report->thread, view->profile, entry->thread, true);
	if (entry->kind == ENTRY_INSTRUCTION)
		strbuf_printf(&report->address, "0x%" PRIx64, entry->address);
	cells[OF_THREAD].text = strbuf_str(&report->thread);
	cells[OF_FILE].text = profile_str(view->profile, entry->file);
	cells[OF_SELF].number = entry->self;
	cells[OF_SELF_PERCENT] = percent_cell(entry->self, view->total);
	cells[OF_TOTAL].number = entry->total;
	cells[OF_TOTAL_PERCENT] = percent_cell(entry->total, view->total);
	cells[OF_LINE] = (struct cell){.number = entry->line, .is_absent = !entry->line, .tint = TINT_FAINT};
	cells[OF_ADDRESS] = (struct cell){
		.text = strbuf_str(&report->address), .is_absent = !report->address.len, .tint = TINT_FAINT};
	cells[OF_TEXT].text = entry->text;
	if (report->is_text)
		simplify(entry, cells);
}

static struct cost_row subject_row(const struct annotation *annotation)
{
	SCOPED(cost_table_deinit) struct cost_table table;
	uint32_t file = annotation->options.file;
	annotation_costs(annotation, file ? BY_FILE : BY_FUNCTION, &table);
	struct cost_row sum = {
		.name = file ? profile_str(annotation->view->profile, file)
			     : annotation->view->symbols.data[annotation->options.symbol].name};
	vec_foreach (row, &table.rows) {
		sum.module = row->module;
		sum.self += row->self;
		sum.total += row->total;
	}
	return sum;
}

static void write_json(const struct annotation *annotation, const struct sheet *sheet, FILE *out)
{
	const struct view *view = annotation->view;
	struct cost_row function = subject_row(annotation);
	SCOPED(report_json_deinit) struct json_writer json;
	report_json_init(&json, view, out);
	json_begin_object(&json, annotation->options.file ? "file" : "function");
	json_str(&json, "name", function.name);
	json_string(&json, "module", profile_module_name(view->profile, function.module));
	json_number(&json, "self", cost_text(function.self, view->decimals).digits);
	json_number(&json, "total", cost_text(function.total, view->decimals).digits);
	json_end_object(&json);
	sheet_write_json(sheet, &json, "rows");
}

static void write_header(const struct annotation *annotation, const char *title,
			 const struct report_style *style, FILE *out)
{
	const struct view *view = annotation->view;
	struct cost_row function = subject_row(annotation);
	header_write_text(view, title, style, out);
	fprintf(out, "%.*s%s%s: self %.2f%%, total %.2f%%\n", STR_ARG(function.name),
		function.module ? " in " : "", profile_module_name(view->profile, function.module),
		cost_percent(function.self, view->total), cost_percent(function.total, view->total));
}

void annotation_write(const struct annotation *annotation, const char *title,
		      const struct report_style *style, FILE *out)
{
	SCOPED(annotation_report_deinit)
	struct annotation_report report = {.annotation = annotation, .is_text = style->format == REPORT_TEXT};
	for (uint32_t i = 0; i < annotation->entries.len; i++)
		if (report.is_text || annotation->entries.data[i].kind >= ENTRY_SOURCE)
			vec_push(&report.shown, i);
	struct sheet sheet = {.view = annotation->view,
			      .columns = columns,
			      .shown = (COLUMN_BIT(OF_END) - 1) &
				       ~(annotation->view->options.per_thread ? 0 : COLUMN_BIT(OF_THREAD)),
			      .row_count = report.shown.len,
			      .fill = fill,
			      .context = &report};
	if (style->format == REPORT_JSON) {
		write_json(annotation, &sheet, out);
		return;
	}
	if (report.is_text)
		write_header(annotation, title, style, out);
	sheet_write(&sheet, style, out);
}
