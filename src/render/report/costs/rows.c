#include "render/report/costs/rows.h"

#include <math.h>

#include "profile/vocabulary.h"
#include "render/report/header.h"

uint64_t report_usual_columns(const struct view *view, enum grouping grouping)
{
	static const uint64_t particular[] = {
		[BY_FUNCTION] = COLUMN_BIT(AT_KIND) | COLUMN_BIT(AT_INLINED),
		[BY_LINE] = COLUMN_BIT(AT_FUNCTION) | COLUMN_BIT(AT_FILE) | COLUMN_BIT(AT_LINE),
		[BY_COMMAND] = COLUMN_BIT(AT_PID) | COLUMN_BIT(AT_PARENT_PID) | COLUMN_BIT(AT_LIFETIME) |
			       COLUMN_BIT(AT_CGROUP),
		[BY_LABEL] = 0,
	};
	uint64_t columns = COLUMN_BIT(AT_NAME) | COLUMN_BIT(AT_MODULE) | COLUMN_BIT(AT_SELF) |
			   COLUMN_BIT(AT_SELF_PERCENT) | COLUMN_BIT(AT_TOTAL) | COLUMN_BIT(AT_TOTAL_PERCENT) |
			   COLUMN_BIT(view->is_trace ? AT_CALLS : AT_SAMPLES) | particular[grouping];
	bool names_threads = grouping == BY_THREAD || grouping == BY_PROCESS || grouping == BY_COMMAND;
	return columns | (view->options.per_thread && !names_threads ? COLUMN_BIT(AT_THREAD) : 0);
}

void report_fill_row(const struct view *view, const struct cost_row *row, struct strbuf *scratch,
		     struct cell *cells)
{
	const struct profile *profile = view->profile;
	scratch->len = 0;
	if (row->thread != NO_ID)
		thread_add_label(scratch, profile, row->thread, true);
	cells[AT_NAME] = (struct cell){.text = row->name};
	if (row->symbol != NO_ID) {
		cells[AT_NAME] = function_cell(row->name, row->kind, row->inlined);
		cells[AT_FUNCTION].text = view->symbols.data[row->symbol].name;
	}
	cells[AT_THREAD].text = strbuf_str(scratch);
	cells[AT_MODULE].text = str_from(profile_module_name(profile, row->module));
	cells[AT_FILE].text = profile_str(profile, row->file);
	cells[AT_LINE].number = row->line;
	cells[AT_SELF] = (struct cell){.number = row->self, .tint = TINT_FAINT};
	cells[AT_SELF_PERCENT] = percent_cell(row->self, view->total);
	cells[AT_TOTAL] = (struct cell){.number = row->total, .tint = TINT_FAINT};
	cells[AT_TOTAL_PERCENT] = percent_cell(row->total, view->total);
	/* A function that was not probed was called too, but not counted. */
	cells[AT_CALLS] =
		(struct cell){.number = row->calls, .is_blank = profile->has_probed_calls && !row->calls};
	cells[AT_SAMPLES].number = row->samples;
	cells[AT_KIND].text = str_from(frame_kind_terms[row->kind].key);
	cells[AT_INLINED].number = row->inlined;
	call_columns_fill(view, row->stats, cells);
}

bool report_omits(const struct view *view, const struct report_options *options, cost_t cost)
{
	return view->total && fabs(cost_percent(cost, view->total)) < options->min_percent;
}

void report_write_sheet(const struct sheet *sheet, const struct report_options *options, struct str footer,
			FILE *out)
{
	bool is_text = options->style.format == REPORT_TEXT;
	if (is_text)
		header_write_text(sheet->view, options->title, &options->style, out);
	sheet_write(sheet, &options->style, out);
	if (is_text && footer.len)
		fprintf(out, "\n%.*s\n", STR_ARG(footer));
}

void report_json_init(struct json_writer *json, const struct view *view, FILE *out)
{
	json_writer_init(json, out, true);
	json_begin_object(json, NULL);
	header_write_json(view, json);
}

void report_json_deinit(struct json_writer *json)
{
	json_end_object(json);
	json_writer_deinit(json);
}
