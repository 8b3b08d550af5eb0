#include "render/report/costs/call_columns.h"

static uint64_t column_run(unsigned first, unsigned count)
{
	return (COLUMN_BIT(count) - 1) << first;
}

uint64_t call_columns_shown(const struct view *view, const struct report_options *options)
{
	if (view->edges_count_calls && options->direction == NO_TREE && options->grouping == BY_FUNCTION)
		return COLUMN_BIT(AT_CALLS);
	if (!view->is_trace)
		return 0;
	int wanted = options->style.format == REPORT_TEXT ? options->statistics : STATISTICS_BOTH;
	bool of_durations = wanted == STATISTICS_DURATION || wanted == STATISTICS_BOTH;
	bool of_self = wanted == STATISTICS_SELF || wanted == STATISTICS_BOTH;
	return (of_durations ? column_run(AT_DURATION_TOTAL, MEASURE_COLUMNS) : 0) |
	       (of_self ? column_run(AT_SELF_TIME_TOTAL, MEASURE_COLUMNS) : 0) | COLUMN_BIT(AT_INEXACT);
}

void fill_measure(const struct time_stats *time, uint64_t calls, struct cell *cells)
{
	const struct cell figures[MEASURE_COLUMNS] = {
		{.number = time->total}, {.real = time->mean},	{.real = time->stddev}, {.number = time->min},
		{.real = time->median},	 {.number = time->p99}, {.number = time->max}};
	for (size_t i = 0; i < MEASURE_COLUMNS; i++) {
		cells[i] = figures[i];
		cells[i].lead = mark_if(time->inexact);
		cells[i].is_absent = !calls;
	}
}

void call_columns_fill(const struct view *view, const struct call_stats *stats, struct cell *cells)
{
	if (!stats)
		return;
	fill_measure(&stats->duration, stats->calls, &cells[AT_DURATION_TOTAL]);
	fill_measure(&stats->self, stats->calls, &cells[AT_SELF_TIME_TOTAL]);
	cells[AT_INEXACT].number = call_stats_are_inexact(stats);
	bool by_calls = view->options.weighting == WEIGHT_CALLS;
	cells[AT_CALLS].lead = mark_if(stats->inexact_count);
	cells[AT_SELF].lead = cells[AT_SELF_PERCENT].lead =
		mark_if(by_calls ? stats->inexact_count : stats->self.inexact);
	cells[AT_TOTAL].lead = cells[AT_TOTAL_PERCENT].lead =
		mark_if(by_calls ? stats->inexact_count : stats->duration.inexact);
}

void call_columns_add_legend(const struct view *view, struct strbuf *footer)
{
	if (view_may_be_inexact(view))
		strbuf_join(footer, "\n", INEXACT_MARK " marks a figure that is inexact.");
}
