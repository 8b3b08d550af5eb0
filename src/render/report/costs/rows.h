/* What tables, trees and the report on one function share: filling a row, and writing the whole. */
#pragma once

#include "render/report/costs/call_columns.h"

/* The columns for rows of this grouping. */
uint64_t report_usual_columns(const struct view *view, enum grouping grouping);
/* Fills those columns. The cells may point into `scratch`. */
void report_fill_row(const struct view *view, const struct cost_row *row, struct strbuf *scratch,
		     struct cell *cells);

/* Whether `cost` is below --min-percent. */
bool report_omits(const struct view *view, const struct report_options *options, cost_t cost);

/* Writes the header and the sheet as text or CSV; in text, with `footer` below unless that is empty. */
void report_write_sheet(const struct sheet *sheet, const struct report_options *options, struct str footer,
			FILE *out);

/* Opens the top object and writes the header; and closes it again. */
void report_json_init(struct json_writer *json, const struct view *view, FILE *out);
void report_json_deinit(struct json_writer *json);
