#include "render/report/sheet.h"

#include <math.h>

#include "base/text.h"

enum { HOT_PERCENT = 10, WARM_PERCENT = 2 };

struct cell percent_cell(cost_t part, cost_t whole)
{
	double percent = part ? cost_percent(part, whole) : 0;
	enum tint tint = fabs(percent) >= HOT_PERCENT	 ? TINT_HOT
			 : fabs(percent) >= WARM_PERCENT ? TINT_WARM
							 : TINT_NONE;
	return (struct cell){.real = percent, .tint = part ? tint : TINT_FAINT};
}

struct cell function_cell(struct str name, enum frame_kind kind, bool inlined)
{
	return (struct cell){.text = name,
			     .mark = inlined		    ? STR(" (inlined)")
				     : kind == FRAME_KERNEL ? STR(" (kernel)")
							    : STR(""),
			     .tint = kind == FRAME_KERNEL ? TINT_KERNEL : TINT_NONE};
}

static size_t column_end(const struct sheet *sheet)
{
	return MOST_COLUMNS - (size_t)__builtin_clzll(sheet->shown);
}

void sheet_fill(const struct sheet *sheet, size_t row, struct cell cells[MOST_COLUMNS])
{
	memset(cells, 0, column_end(sheet) * sizeof *cells);
	sheet->fill(sheet->context, row, cells);
}

static bool has_key(const struct sheet *sheet, size_t column)
{
	return (sheet->shown & COLUMN_BIT(column)) && sheet->columns[column].key;
}

static bool is_textual(enum column_type type)
{
	return type == COLUMN_WORDS || type == COLUMN_NAME;
}

/* Any other cell, in the spelling that JSON and CSV share. */
static struct cost_text literal(const struct sheet *sheet, enum column_type type, const struct cell *cell)
{
	struct cost_text text;
	if (type == COLUMN_PERCENT || type == COLUMN_RATIO)
		snprintf(text.digits, sizeof text.digits, "%.8g", cell->real);
	else if (type == COLUMN_MEAN_DURATION)
		snprintf(text.digits, sizeof text.digits, "%.15g", cell->real);
	else if (type == COLUMN_FLAG)
		snprintf(text.digits, sizeof text.digits, "%s", cell->number ? "true" : "false");
	else
		text = cost_text(cell->number, type == COLUMN_COST ? cell_view(sheet, cell)->decimals : 0);
	return text;
}

static void write_json_cell(const struct sheet *sheet, struct json_writer *json, const struct column *column,
			    const struct cell *cell)
{
	if (cell->is_absent)
		json_null(json, column->key);
	else if (is_textual(column->type))
		json_str(json, column->key, cell->text.len ? cell->text : STR(""));
	else
		json_number(json, column->key, literal(sheet, column->type, cell).digits);
}

void sheet_write_json(const struct sheet *sheet, struct json_writer *json, const char *key)
{
	json_begin_array(json, key);
	for (size_t row = 0; row < sheet->row_count; row++) {
		struct cell cells[MOST_COLUMNS];
		sheet_fill(sheet, row, cells);
		json_begin_object(json, NULL);
		for (size_t i = 0; i < column_end(sheet); i++)
			if (has_key(sheet, i))
				write_json_cell(sheet, json, &sheet->columns[i], &cells[i]);
		json_end_object(json);
	}
	json_end_array(json);
}

/* Without `cells`, the line of keys. */
static void write_csv_line(const struct sheet *sheet, const struct cell *cells, FILE *out)
{
	SCOPED(strbuf_deinit) struct strbuf line = {0};
	for (size_t i = 0; i < column_end(sheet); i++) {
		const struct column *column = &sheet->columns[i];
		if (!has_key(sheet, i))
			continue;
		if (!cells)
			strbuf_add(&line, str_from(column->key));
		else if (is_textual(column->type))
			text_add_csv(&line, cells[i].text);
		else if (!cells[i].is_absent)
			strbuf_add(&line, str_from(literal(sheet, column->type, &cells[i]).digits));
		strbuf_add_char(&line, ',');
	}
	fprintf(out, "%.*s\n", (int)line.len - 1, strbuf_cstr(&line));
}

static void write_csv(const struct sheet *sheet, FILE *out)
{
	write_csv_line(sheet, NULL, out);
	for (size_t row = 0; row < sheet->row_count; row++) {
		struct cell cells[MOST_COLUMNS];
		sheet_fill(sheet, row, cells);
		write_csv_line(sheet, cells, out);
	}
}

void sheet_write(const struct sheet *sheet, const struct report_style *style, FILE *out)
{
	if (style->format == REPORT_CSV)
		write_csv(sheet, out);
	else
		sheet_write_text(sheet, style, out);
}
