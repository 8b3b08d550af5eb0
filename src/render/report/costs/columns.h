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
_Static_assert((int)REPORT_COLUMN_COUNT <= (int)MOST_COLUMNS, "a sheet has one bit for each column");

extern const struct column report_columns[REPORT_COLUMN_COUNT];
