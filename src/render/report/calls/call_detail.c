#include "render/report/calls/call_detail.h"

#include <sys/param.h>

#include "render/report/costs/call_columns.h"

enum { BAR_WIDTH = 40, SECOND_DECIMALS = 9 };

struct detail {
	const struct view *view;
	uint32_t symbol;
	struct call_spread spread;
	struct call_stats *stats;
	uint64_t fullest; /* bucket's calls */
	int64_t origin;	  /* of times, as for --time */
	struct strbuf scratch;
};

static uint32_t group_if_wanted(const void *context, uint32_t thread, uint32_t stack)
{
	(void)thread;
	const struct detail *detail = context;
	uint32_t frame = detail->view->stacks->data[stack].frame;
	return view_frame_symbol(detail->view, frame) == detail->symbol ? 0 : NO_ID;
}

static void detail_init(struct detail *detail, const struct view *view, uint32_t symbol)
{
	*detail = (struct detail){.view = view, .symbol = symbol};
	struct call_grouping grouping = {group_if_wanted, detail, 1};
	call_spread_init(&detail->spread, view, &grouping);
	detail->stats = call_stats_create(view, &grouping);
	for (size_t i = 0; i < HISTOGRAM_BUCKETS; i++)
		detail->fullest = MAX(detail->fullest, detail->spread.histogram[i]);
	int64_t last;
	profile_time_span(view->profile, &detail->origin, &last);
}

static void detail_deinit(struct detail *detail)
{
	free(detail->stats);
	strbuf_deinit(&detail->scratch);
}

static struct sheet sheet_of(struct detail *detail, const struct column *columns, size_t column_count,
			     size_t row_count, void (*fill)(void *context, size_t row, struct cell *cells))
{
	return (struct sheet){.view = detail->view,
			      .columns = columns,
			      .shown = COLUMN_BIT(column_count) - 1,
			      .row_count = row_count,
			      .fill = fill,
			      .context = detail};
}

static void fill_measures(void *context, size_t row, struct cell *cells)
{
	const struct call_stats *stats = ((const struct detail *)context)->stats;
	fill_measure(row ? &stats->self : &stats->duration, stats->calls, cells);
	cells[MEASURE_COLUMNS].text = row ? STR("self time") : STR("duration");
}

static void write_measures(struct detail *detail, const struct report_style *style, FILE *out)
{
	struct column columns[MEASURE_COLUMNS + 1] = {
		[MEASURE_COLUMNS] = {.title = "Of each call", .type = COLUMN_NAME}};
	for (size_t i = 0; i < MEASURE_COLUMNS; i++) {
		const struct column *usual = &report_columns[AT_DURATION_TOTAL + i];
		columns[i] =
			(struct column){.title = usual->title ? usual->title : "Total", .type = usual->type};
	}
	struct sheet sheet = sheet_of(detail, columns, ARRAY_LEN(columns), 2, fill_measures);
	sheet_write_text(&sheet, style, out);
}

enum { BUCKET_FROM, BUCKET_BELOW, BUCKET_CALLS, BUCKET_BAR };

static void fill_bucket(void *context, size_t row, struct cell *cells)
{
	struct detail *detail = context;
	size_t bucket = detail->spread.first_bucket + row;
	uint64_t calls = detail->spread.histogram[bucket];
	cells[BUCKET_FROM].number = histogram_bucket_start(bucket);
	cells[BUCKET_BELOW].number = histogram_bucket_start(bucket + 1);
	cells[BUCKET_CALLS] = (struct cell){.number = calls, .lead = mark_if(detail->stats->inexact_count)};
	detail->scratch.len = 0;
	for (uint64_t i = calls * BAR_WIDTH / detail->fullest; i > 0; i--)
		strbuf_add(&detail->scratch, STR("█"));
	cells[BUCKET_BAR].text = calls && !detail->scratch.len ? STR("▏") : strbuf_str(&detail->scratch);
}

static struct sheet histogram_sheet(struct detail *detail)
{
	static const struct column columns[] = {
		[BUCKET_FROM] = {.key = "from", .title = "From", .type = COLUMN_DURATION},
		[BUCKET_BELOW] = {.key = "below", .title = "Below", .type = COLUMN_DURATION},
		[BUCKET_CALLS] = {.key = "calls", .title = "Calls", .type = COLUMN_COUNT},
		[BUCKET_BAR] = {.title = "Histogram of durations", .type = COLUMN_NAME},
	};
	return sheet_of(detail, columns, ARRAY_LEN(columns),
			detail->spread.end_bucket - detail->spread.first_bucket, fill_bucket);
}

enum { SLOW_DURATION, SLOW_SELF, SLOW_START, SLOW_SECONDS, SLOW_THREAD, SLOW_PID, SLOW_TID, SLOW_INEXACT };

static void fill_slow_call(void *context, size_t row, struct cell *cells)
{
	struct detail *detail = context;
	const struct shown_call *call = &detail->spread.slowest[row];
	const struct thread *thread = &detail->view->profile->threads.data[call->thread];
	int64_t start = call->start - detail->origin;
	cells[SLOW_DURATION] = (struct cell){.number = call->duration, .lead = mark_if(call->inexact)};
	cells[SLOW_SELF] = (struct cell){.number = call->self, .lead = mark_if(call->inexact_self)};
	cells[SLOW_START].number = start;
	cells[SLOW_PID] = (struct cell){.number = thread->pid, .is_absent = thread->pid == NO_PID};
	cells[SLOW_TID] = (struct cell){.number = thread->tid, .is_absent = thread->tid == NO_PID};
	cells[SLOW_INEXACT].number = call->inexact_self;
	detail->scratch.len = 0;
	strbuf_printf(&detail->scratch, "%s s", cost_text(start, SECOND_DECIMALS).digits);
	size_t split = detail->scratch.len;
	thread_add_label(&detail->scratch, detail->view->profile, call->thread, true);
	cells[SLOW_SECONDS].text = str_head(strbuf_str(&detail->scratch), split);
	cells[SLOW_THREAD].text = str_skip(strbuf_str(&detail->scratch), split);
}

static struct sheet slowest_sheet(struct detail *detail)
{
	static const struct column columns[] = {
		[SLOW_DURATION] = {.key = "duration", .title = "Slowest", .type = COLUMN_DURATION},
		[SLOW_SELF] = {.key = "self_time", .title = "Self", .type = COLUMN_DURATION},
		[SLOW_START] = {.key = "start", .type = COLUMN_DURATION},
		[SLOW_SECONDS] = {.title = "Start", .type = COLUMN_WORDS},
		[SLOW_THREAD] = {.key = "thread", .title = "Thread", .type = COLUMN_NAME},
		[SLOW_PID] = {.key = "pid", .type = COLUMN_COUNT},
		[SLOW_TID] = {.key = "tid", .type = COLUMN_COUNT},
		[SLOW_INEXACT] = {.key = "inexact", .type = COLUMN_FLAG},
	};
	return sheet_of(detail, columns, ARRAY_LEN(columns), detail->spread.slowest_count, fill_slow_call);
}

void call_detail_write_text(const struct view *view, uint32_t symbol, const struct report_style *style,
			    FILE *out)
{
	SCOPED(detail_deinit) struct detail detail;
	detail_init(&detail, view, symbol);
	if (!detail.stats->calls)
		return;
	write_measures(&detail, style, out);
	struct sheet histogram = histogram_sheet(&detail), slowest = slowest_sheet(&detail);
	sheet_write_text(&histogram, style, out);
	sheet_write_text(&slowest, style, out);
}

void call_detail_write_json(const struct view *view, uint32_t symbol, struct json_writer *json)
{
	SCOPED(detail_deinit) struct detail detail;
	detail_init(&detail, view, symbol);
	struct sheet histogram = histogram_sheet(&detail), slowest = slowest_sheet(&detail);
	sheet_write_json(&histogram, json, "histogram");
	sheet_write_json(&slowest, json, "slowest");
}
