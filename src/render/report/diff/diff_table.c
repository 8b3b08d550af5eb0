#include <sys/param.h>

#include "render/report/diff/diff.h"
#include "render/report/header.h"

/* Self and total each have these columns. */
enum change_column {
	COST_BEFORE,
	SHARE_BEFORE,
	COST_AFTER,
	SHARE_AFTER,
	GROWTH,
	GROWTH_PERCENT,
	IS_NOISE,
	CHANGE_COLUMN_COUNT
};

enum {
	AT_NAME,
	AT_THREAD,
	AT_STATUS,
	AT_SELF,
	AT_TOTAL = AT_SELF + CHANGE_COLUMN_COUNT,
	AT_CALLS_BEFORE = AT_TOTAL + CHANGE_COLUMN_COUNT,
	AT_CALLS_AFTER,
	AT_CALLS_CHANGE,
	AT_INEXACT,
	AT_INEXACT_WORD,
	COLUMN_END
};

// clang-format off
#define CHANGE_COLUMNS(at, word, heading)                                                                     \
	[(at) + COST_BEFORE] = {.key = word "_before", .title = (heading), .type = COLUMN_COST},              \
	[(at) + SHARE_BEFORE] = {.key = word "_percent_before", .title = (heading), .type = COLUMN_PERCENT},  \
	[(at) + COST_AFTER] = {.key = word "_after", .title = "after", .type = COLUMN_COST},                  \
	[(at) + SHARE_AFTER] = {.key = word "_percent_after", .title = "after", .type = COLUMN_PERCENT},      \
	[(at) + GROWTH] = {.key = word "_change", .title = "", .type = COLUMN_COST, .is_change = true,        \
			   .is_spare = true},                                                                 \
	[(at) + GROWTH_PERCENT] = {.key = word "_change_percent", .title = "change", .type = COLUMN_PERCENT,  \
				   .is_change = true},                                                        \
	[(at) + IS_NOISE] = {.key = word "_is_noise", .type = COLUMN_FLAG}
// clang-format on

static const struct column columns[COLUMN_END] = {
	[AT_NAME] = {.key = "name", .title = "Function", .type = COLUMN_NAME},
	[AT_THREAD] = {.key = "thread", .title = "Thread", .type = COLUMN_WORDS},
	[AT_STATUS] = {.key = "status", .type = COLUMN_WORDS},
	CHANGE_COLUMNS(AT_SELF, "self", "Self"),
	CHANGE_COLUMNS(AT_TOTAL, "total", "Total"),
	[AT_CALLS_BEFORE] = {.key = "calls_before", .title = "Calls", .type = COLUMN_COUNT},
	[AT_CALLS_AFTER] = {.key = "calls_after", .title = "after", .type = COLUMN_COUNT},
	[AT_CALLS_CHANGE] = {.key = "calls_change",
			     .title = "change",
			     .type = COLUMN_COUNT,
			     .is_change = true},
	[AT_INEXACT] = {.key = "inexact", .type = COLUMN_FLAG},
	[AT_INEXACT_WORD] = {.title = "", .type = COLUMN_WORDS},
};

static enum tint growth_tint(double growth)
{
	return growth > 0 ? TINT_HOT : growth < 0 ? TINT_GOOD : TINT_FAINT;
}

static void fill_change(const struct diff *diff, const struct change *change, struct cell *cells)
{
	const struct view *before = diff->views[BEFORE], *after = diff->views[AFTER];
	enum tint tint = change->is_noise ? TINT_FAINT : growth_tint(change->percent);
	cells[COST_BEFORE] = (struct cell){.number = change->costs[BEFORE], .view = before};
	cells[COST_AFTER] = (struct cell){.number = change->costs[AFTER], .view = after};
	cells[SHARE_BEFORE].real = cost_percent(change->costs[BEFORE], before->total);
	cells[SHARE_AFTER].real = cost_percent(change->costs[AFTER], after->total);
	cells[GROWTH] = (struct cell){.number = change->growth, .tint = tint};
	cells[GROWTH_PERCENT] = (struct cell){
		.real = change->percent, .tint = tint, .lead = change->is_noise ? STR("~") : STR("")};
	cells[IS_NOISE].number = change->is_noise;
}

struct diff_report {
	const struct diff *diff;
};

static void fill(void *context, size_t index, struct cell *cells)
{
	const struct diff *diff = ((const struct diff_report *)context)->diff;
	const struct diff_row *row = &diff->rows.data[index];
	cells[AT_NAME] = function_cell(row->name, row->kind, false);
	cells[AT_STATUS].text = STR("both");
	if (!row->is_present[BEFORE] || !row->is_present[AFTER]) {
		cells[AT_STATUS].text = row->is_present[AFTER] ? STR("appeared") : STR("vanished");
		cells[AT_NAME].mark = row->is_present[AFTER] ? STR(" (appeared)") : STR(" (vanished)");
	}
	cells[AT_THREAD].text = row->thread;
	fill_change(diff, &row->self, &cells[AT_SELF]);
	fill_change(diff, &row->total, &cells[AT_TOTAL]);
	cost_t more_calls = (cost_t)row->calls[AFTER] - row->calls[BEFORE];
	cells[AT_CALLS_BEFORE].number = row->calls[BEFORE];
	cells[AT_CALLS_AFTER].number = row->calls[AFTER];
	cells[AT_CALLS_CHANGE] = (struct cell){.number = more_calls, .tint = growth_tint((double)more_calls)};
	cells[AT_INEXACT].number = row->is_inexact;
	cells[AT_INEXACT_WORD].text = row->is_inexact ? STR("inexact") : STR("");
}

static uint64_t shown_columns(const struct diff *diff, enum report_format format)
{
	bool has_calls = view_has_calls(diff->views[BEFORE]) && view_has_calls(diff->views[AFTER]);
	uint64_t shown = COLUMN_BIT(has_calls ? COLUMN_END : AT_CALLS_BEFORE) - 1;
	if (!diff->scale->options.per_thread)
		shown &= ~COLUMN_BIT(AT_THREAD);
	if (format != REPORT_TEXT)
		return shown;
	uint64_t costs = COLUMN_BIT(COST_BEFORE) | COLUMN_BIT(COST_AFTER) | COLUMN_BIT(GROWTH);
	uint64_t hidden =
		diff->options.normalize ? costs : COLUMN_BIT(SHARE_BEFORE) | COLUMN_BIT(SHARE_AFTER);
	return shown & ~(hidden << AT_SELF | hidden << AT_TOTAL);
}

static void write_json(const struct diff *diff, const struct sheet *sheet, FILE *out)
{
	SCOPED(json_writer_deinit) struct json_writer json;
	json_writer_init(&json, out, true);
	json_begin_object(&json, NULL);
	for (enum side side = BEFORE; side < SIDE_COUNT; side++) {
		json_begin_object(&json, side == BEFORE ? "before" : "after");
		header_write_json(diff->views[side], &json);
		json_end_object(&json);
	}
	json_bool(&json, "normalized", diff->options.normalize);
	json_double(&json, "change_percent", diff->whole.percent);
	json_bool(&json, "is_noise", diff->whole.is_noise);
	sheet_write_json(sheet, &json, "rows");
	json_end_object(&json);
}

static void write_header(const struct diff *diff, const struct diff_report_options *options, FILE *out)
{
	for (enum side side = BEFORE; side < SIDE_COUNT; side++) {
		fputs(side == BEFORE ? "Before: " : "After:  ", out);
		header_write_text(diff->views[side], options->titles[side], &options->style, out);
	}
	if (diff->options.normalize)
		fputs("Normalized: each figure is a share of its own profile.\n", out);
	else
		fprintf(out, "Change: %+.2f%%%s. Each change is a percentage of the whole before.\n",
			diff->whole.percent, diff->whole.is_noise ? ", within sampling noise" : "");
}

static void write_footer(const struct diff *diff, size_t shown, FILE *out)
{
	bool has_noise = false;
	for (size_t i = 0; i < shown; i++)
		has_noise |= diff->rows.data[i].self.is_noise || diff->rows.data[i].total.is_noise;
	if (has_noise || shown < diff->rows.len)
		fputc('\n', out);
	if (has_noise)
		fputs("~ marks a change within sampling noise.\n", out);
	if (shown < diff->rows.len)
		fprintf(out, "Left out: %zu of %zu rows. --all shows them.\n", diff->rows.len - shown,
			diff->rows.len);
}

void diff_write_table(const struct diff *diff, const struct diff_report_options *options, FILE *out)
{
	enum report_format format = options->style.format;
	struct sheet sheet = {.view = diff->scale,
			      .columns = columns,
			      .shown = shown_columns(diff, format),
			      .name_title = grouping_title(diff->options.grouping),
			      .row_count =
				      options->limit ? MIN(options->limit, diff->rows.len) : diff->rows.len,
			      .fill = fill,
			      .context = &(struct diff_report){diff}};
	if (format == REPORT_JSON) {
		write_json(diff, &sheet, out);
	} else if (format == REPORT_CSV) {
		sheet_write(&sheet, &options->style, out);
	} else {
		write_header(diff, options, out);
		sheet_write(&sheet, &options->style, out);
		write_footer(diff, sheet.row_count, out);
	}
}
