/* What tables, trees and the report on one function show of a trace's call statistics. */
#pragma once

#include "analysis/calls/call_stats.h"
#include "render/report/costs/columns.h"

#define INEXACT_MARK "~"

enum { MEASURE_COLUMNS = AT_SELF_TIME_TOTAL - AT_DURATION_TOTAL };

static inline struct str mark_if(bool inexact)
{
	return inexact ? STR(INEXACT_MARK) : STR("");
}

/* Fills MEASURE_COLUMNS cells, in the order of the columns from AT_DURATION_TOTAL on. */
void fill_measure(const struct time_stats *time, uint64_t calls, struct cell *cells);

/* The columns to show beside the usual ones; none unless the view is of a trace. */
uint64_t call_columns_shown(const struct view *view, const struct report_options *options);
/* Fills those, and marks the inexact among the usual ones. Does nothing for NULL. */
void call_columns_fill(const struct view *view, const struct call_stats *stats, struct cell *cells);
/* Appends a line that explains the mark, if the trace can have inexact figures. */
void call_columns_add_legend(const struct view *view, struct strbuf *footer);
