#include <math.h>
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

/* And these, where a side has several runs. */
enum spread_column { INTERVAL_BEFORE, INTERVAL_AFTER, MARGIN, SPREAD_COLUMN_COUNT };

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
	AT_SELF_SPREAD,
	AT_TOTAL_SPREAD = AT_SELF_SPREAD + SPREAD_COLUMN_COUNT,
	COLUMN_END = AT_TOTAL_SPREAD + SPREAD_COLUMN_COUNT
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
#define SPREAD_COLUMNS(at, word)                                                                              \
	[(at) + INTERVAL_BEFORE] = {.key = word "_interval_before", .type = COLUMN_COST},                     \
	[(at) + INTERVAL_AFTER] = {.key = word "_interval_after", .type = COLUMN_COST},                       \
	[(at) + MARGIN] = {.key = word "_margin_percent", .type = COLUMN_PERCENT}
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
	SPREAD_COLUMNS(AT_SELF_SPREAD, "self"),
	SPREAD_COLUMNS(AT_TOTAL_SPREAD, "total"),
};

static enum tint growth_tint(double growth)
{
	return growth > 0 ? TINT_HOT : growth < 0 ? TINT_GOOD : TINT_FAINT;
}

struct diff_report {
	const struct diff *diff;
	struct cost_text spreads[2][SIDE_COUNT]; /* of the present row's self and total */
};

/* " ±3%": the interval, as a percentage of its own mean. */
static struct str spread_text(struct cost_text *text, const struct change *change, enum side side)
{
	double percent = fabs(cost_percent(change->intervals[side], change->costs[side]));
	if (!change->costs[side])
		return STR("");
	snprintf(text->digits, sizeof text->digits, " ±%.*f%%", percent < 0.95, percent);
	return str_from(text->digits);
}

static void fill_change(struct diff_report *report, const struct diff_row *row, bool is_total,
			struct cell *all)
{
	const struct comparison *comparison = report->diff->comparison;
	const struct change *change = is_total ? &row->total : &row->self;
	struct cell *cells = &all[is_total ? AT_TOTAL : AT_SELF];
	struct cell *spread = &all[is_total ? AT_TOTAL_SPREAD : AT_SELF_SPREAD];
	for (enum side side = BEFORE; side < SIDE_COUNT; side++) {
		const struct view *view = &comparison->sides[side];
		struct str mark = comparison->counts[side] > 1
					  ? spread_text(&report->spreads[is_total][side], change, side)
					  : STR("");
		cells[side == BEFORE ? COST_BEFORE : COST_AFTER] =
			(struct cell){.number = change->costs[side], .view = view, .mark = mark};
		cells[side == BEFORE ? SHARE_BEFORE : SHARE_AFTER] =
			(struct cell){.real = cost_percent(change->costs[side], view->total), .mark = mark};
		spread[INTERVAL_BEFORE + side] =
			(struct cell){.number = change->intervals[side], .view = view};
	}
	enum tint tint = change->is_noise ? TINT_FAINT : growth_tint(change->percent);
	cells[GROWTH] = (struct cell){.number = change->growth, .tint = tint};
	cells[GROWTH_PERCENT] = (struct cell){
		.real = change->percent, .tint = tint, .lead = change->is_noise ? STR("~") : STR("")};
	/* "+0.00%" would deny what the row is about. */
	if (row->is_present[BEFORE] != row->is_present[AFTER] && change->percent != 0 &&
	    fabs(change->percent) < 0.05)
		cells[GROWTH_PERCENT].text = row->is_present[AFTER] ? STR("new") : STR("gone");
	cells[IS_NOISE].number = change->is_noise;
	spread[MARGIN].real = change->margin_percent;
}

static void fill(void *context, size_t index, struct cell *cells)
{
	struct diff_report *report = context;
	const struct diff_row *row = &report->diff->rows.data[index];
	cells[AT_NAME] = function_cell(row->name, row->kind, false);
	cells[AT_STATUS].text = STR("both");
	if (!row->is_present[BEFORE] || !row->is_present[AFTER]) {
		cells[AT_STATUS].text = row->is_present[AFTER] ? STR("appeared") : STR("vanished");
		cells[AT_NAME].mark = row->is_present[AFTER] ? STR(" (new)") : STR(" (gone)");
	}
	cells[AT_THREAD].text = row->thread;
	fill_change(report, row, false, cells);
	fill_change(report, row, true, cells);
	cost_t more_calls = (cost_t)row->calls[AFTER] - row->calls[BEFORE];
	cells[AT_CALLS_BEFORE].number = row->calls[BEFORE];
	cells[AT_CALLS_AFTER].number = row->calls[AFTER];
	cells[AT_CALLS_CHANGE] = (struct cell){.number = more_calls, .tint = growth_tint((double)more_calls)};
	cells[AT_INEXACT].number = row->is_inexact;
	cells[AT_INEXACT_WORD].text = row->is_inexact ? STR("inexact") : STR("");
}

static uint64_t shown_columns(const struct comparison *comparison, enum report_format format)
{
	bool has_calls =
		view_has_calls(&comparison->sides[BEFORE]) && view_has_calls(&comparison->sides[AFTER]);
	uint64_t shown = COLUMN_BIT(has_calls ? AT_SELF_SPREAD : AT_CALLS_BEFORE) - 1;
	if (comparison_has_means(comparison))
		shown |= COLUMN_BIT(COLUMN_END) - COLUMN_BIT(AT_SELF_SPREAD);
	if (!comparison->scale->options.per_thread)
		shown &= ~COLUMN_BIT(AT_THREAD);
	if (format != REPORT_TEXT)
		return shown;
	uint64_t costs = COLUMN_BIT(COST_BEFORE) | COLUMN_BIT(COST_AFTER) | COLUMN_BIT(GROWTH);
	uint64_t hidden = comparison->normalize ? costs : COLUMN_BIT(SHARE_BEFORE) | COLUMN_BIT(SHARE_AFTER);
	return shown & ~(hidden << AT_SELF | hidden << AT_TOTAL);
}

static void write_json(const struct comparison *comparison, const struct sheet *sheet, FILE *out)
{
	SCOPED(json_writer_deinit) struct json_writer json;
	json_writer_init(&json, out, true);
	json_begin_object(&json, NULL);
	for (enum side side = BEFORE; side < SIDE_COUNT; side++) {
		const struct view *view = &comparison->sides[side];
		json_begin_object(&json, side == BEFORE ? "before" : "after");
		header_write_json(view, &json);
		json_uint(&json, "runs", comparison->counts[side]);
		json_number(&json, "interval",
			    cost_text(comparison->whole.intervals[side], view->decimals).digits);
		json_end_object(&json);
	}
	json_bool(&json, "normalized", comparison->normalize);
	json_double(&json, "change_percent", comparison->whole.percent);
	json_double(&json, "margin_percent", comparison->whole.margin_percent);
	json_bool(&json, "is_noise", comparison->whole.is_noise);
	sheet_write_json(sheet, &json, "rows");
	json_end_object(&json);
}

void diff_add_side_name(struct strbuf *out, const struct comparison *comparison, enum side side)
{
	strbuf_add(out, str_from(comparison_runs(comparison, side)->name));
	if (comparison->counts[side] > 1)
		strbuf_printf(out, " and %zu more", comparison->counts[side] - 1);
}

static void write_side(const struct comparison *comparison, enum side side, const struct report_style *style,
		       FILE *out)
{
	SCOPED(strbuf_deinit) struct strbuf title = {0};
	diff_add_side_name(&title, comparison, side);
	struct cost_text spread;
	if (comparison->counts[side] > 1)
		strbuf_printf(&title, ", mean of %zu runs%s", comparison->counts[side],
			      comparison->normalize ? ""
						    : spread_text(&spread, &comparison->whole, side).ptr);
	fputs(side == BEFORE ? "Before: " : "After:  ", out);
	header_write_text(&comparison->sides[side], strbuf_cstr(&title), style, out);
}

static const char *noise_name(const struct comparison *comparison)
{
	return comparison_has_means(comparison) ? "the noise between runs" : "sampling noise";
}

static void write_header(const struct comparison *comparison, const struct report_style *style, FILE *out)
{
	write_side(comparison, BEFORE, style, out);
	write_side(comparison, AFTER, style, out);
	const struct change *whole = &comparison->whole;
	if (comparison->normalize) {
		fputs("Normalized: each figure is a share of its own profile, and a change is in percentage "
		      "points.\n",
		      out);
		return;
	}
	if (!comparison->sides[BEFORE].total) {
		fputs("Nothing before. Each change is a percentage of the whole after.\n", out);
		return;
	}
	fprintf(out, "Change: %+.2f%%", whole->percent);
	if (whole->is_noise || comparison_has_means(comparison))
		fprintf(out, ", %s %s (±%.2f%%)",
			fabs(whole->percent) <= whole->margin_percent ? "within" : "beyond",
			noise_name(comparison), whole->margin_percent);
	fputs(". Each change is a percentage of the whole before.\n", out);
}

static void write_footer(const struct diff *diff, size_t shown, FILE *out)
{
	bool has_noise = false, has_means = shown && comparison_has_means(diff->comparison);
	for (size_t i = 0; i < shown; i++)
		has_noise |= diff->rows.data[i].self.is_noise || diff->rows.data[i].total.is_noise;
	if (has_noise || has_means || shown < diff->rows.len)
		fputc('\n', out);
	if (has_noise)
		fprintf(out, "~ marks a change within %s.\n", noise_name(diff->comparison));
	if (has_means)
		fputs("± after a mean is its 95% confidence interval, as a percentage of that mean.\n", out);
	if (shown < diff->rows.len)
		fprintf(out, "Left out: %zu of %zu rows. --all shows them.\n", diff->rows.len - shown,
			diff->rows.len);
}

void diff_write_table(const struct diff *diff, struct report_style style, uint64_t limit, FILE *out)
{
	const struct comparison *comparison = diff->comparison;
	struct sheet sheet = {.view = comparison->scale,
			      .columns = columns,
			      .shown = shown_columns(comparison, style.format),
			      .name_title = grouping_title(diff->grouping),
			      .row_count = limit ? MIN(limit, diff->rows.len) : diff->rows.len,
			      .fill = fill,
			      .context = &(struct diff_report){.diff = diff}};
	if (style.format == REPORT_JSON) {
		write_json(comparison, &sheet, out);
	} else if (style.format == REPORT_CSV) {
		sheet_write(&sheet, &style, out);
	} else {
		write_header(comparison, &style, out);
		sheet_write(&sheet, &style, out);
		write_footer(diff, sheet.row_count, out);
	}
}
