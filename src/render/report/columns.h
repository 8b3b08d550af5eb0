/* The columns that tables, trees and the report on one function choose from. */
#pragma once

#include "render/report/report.h"

enum report_column {
	AT_ID,
	AT_PARENT,
	AT_DEPTH,
	AT_RELATION,
	AT_NAME,
	AT_THREAD,
	AT_MODULE,
	AT_FUNCTION,
	AT_FILE,
	AT_LINE,
	AT_SHARE,
	AT_SELF,
	AT_SELF_PERCENT,
	AT_TOTAL,
	AT_TOTAL_PERCENT,
	AT_CALLS,
	AT_SAMPLES,
	AT_PRUNED,
	AT_KIND,
	AT_INLINED,
	AT_DURATION_TOTAL,
	AT_DURATION_MEAN,
	AT_DURATION_STDDEV,
	AT_DURATION_MIN,
	AT_DURATION_MEDIAN,
	AT_DURATION_P99,
	AT_DURATION_MAX,
	AT_SELF_TIME_TOTAL,
	AT_SELF_TIME_MEAN,
	AT_SELF_TIME_STDDEV,
	AT_SELF_TIME_MIN,
	AT_SELF_TIME_MEDIAN,
	AT_SELF_TIME_P99,
	AT_SELF_TIME_MAX,
	AT_INEXACT,
	REPORT_COLUMN_COUNT
};

extern const struct column report_columns[REPORT_COLUMN_COUNT];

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
