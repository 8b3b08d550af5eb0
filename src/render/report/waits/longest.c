/* `cairn report --longest`. */
#include "analysis/waits/breakdown.h"
#include "base/date.h"
#include "render/name_fit.h"
#include "render/report/costs/rows.h"

enum { PARTS_IN_TEXT = 6, LEAST_PERCENT_IN_TEXT = 2, PATH_ENDS = 2, NAME_WIDTH = 40, MICROSECONDS = 6 };

static const char *const kind_keys[] = {
	[PART_RAN] = "ran", [PART_BLOCKED] = "blocked", [PART_PREEMPTED] = "preempted"};

struct line {
	const struct long_span *span;
	int64_t duration;
	struct str text; /* of a part; NULL for the span itself */
};

struct longest_report {
	const struct view *view;
	long_spans spans;
	struct breakdown breakdown;
	int64_t origin; /* of offsets, as for --time */
	bool is_text;
	VEC(struct line) lines;
	struct arena texts;
	struct strbuf scratch;
	struct date_text date;
	id_vec path;
};

static void longest_report_deinit(struct longest_report *report)
{
	vec_deinit(&report->spans);
	breakdown_deinit(&report->breakdown);
	vec_deinit(&report->lines);
	arena_deinit(&report->texts);
	strbuf_deinit(&report->scratch);
	vec_deinit(&report->path);
}

static struct str name_of(const struct view *view, uint32_t symbol)
{
	return symbol ? view->symbols.data[symbol].name : STR(UNKNOWN_NAME);
}

static void add_name(struct longest_report *report, const char *lead, uint32_t symbol)
{
	strbuf_add(&report->scratch, str_from(lead));
	name_add_fitted(&report->scratch, name_of(report->view, symbol),
			report->is_text && !report->view->options.full_names ? NAME_WIDTH : SIZE_MAX);
}

/* "waited in flush > usleep, woken by [timer]" */
static void describe_part(struct longest_report *report, const struct long_span *span,
			  const struct span_part *part)
{
	static const char *const verbs[] = {[PART_RAN] = "ran in ",
					    [PART_BLOCKED] = "waited in ",
					    [PART_PREEMPTED] = "waited for a CPU in "};
	const struct profile *profile = report->view->profile;
	const struct span_cause *cause = &part->cause;
	struct strbuf *out = &report->scratch;
	id_vec *path = &report->path;
	breakdown_path(&report->breakdown, part, path);
	if (cause->callee || !path->len)
		vec_push(path, cause->callee ? cause->callee : span->symbol);
	out->len = 0;
	for (size_t i = 0; i < path->len; i++) {
		if (i < PATH_ENDS || i + PATH_ENDS + 1 >= path->len || !report->is_text)
			add_name(report, i ? " > " : verbs[cause->kind], path->data[i]);
		else if (i == PATH_ENDS)
			strbuf_add(out, STR(" > …"));
	}
	if (cause->lock)
		strbuf_printf(out, " for %s", profile_string(profile, cause->lock));
	if (cause->waker)
		add_name(report, cause->lock ? ", held by " : ", woken by ", cause->waker);
	if (cause->waker_thread && name_of(report->view, cause->waker).ptr[0] != '[')
		strbuf_printf(out, " on thread %s", profile_string(profile, cause->waker_thread));
}

static void add_lines(struct longest_report *report, const struct long_span *span)
{
	vec_push(&report->lines, (struct line){.span = span, .duration = span->duration});
	breakdown_explain(&report->breakdown, span);
	for (size_t i = 0; i < report->breakdown.parts.len; i++) {
		const struct span_part *part = &report->breakdown.parts.data[i];
		if (report->is_text && (i == PARTS_IN_TEXT ||
					cost_percent(part->duration, span->duration) < LEAST_PERCENT_IN_TEXT))
			return;
		describe_part(report, span, part);
		struct str text = strbuf_str(&report->scratch);
		vec_push(&report->lines,
			 (struct line){span, part->duration, {arena_copy(&report->texts, text), text.len}});
	}
}

enum {
	LINE_DURATION,
	LINE_SHARE,
	LINE_START,
	LINE_CLOCK,
	LINE_THREAD,
	LINE_FUNCTION,
	LINE_PART,
	LINE_TEXT,
	LINE_COLUMN_COUNT
};

static void fill_line(void *context, size_t index, struct cell *cells)
{
	struct longest_report *report = context;
	const struct line *line = &report->lines.data[index];
	const struct long_span *span = line->span;
	const struct profile *profile = report->view->profile;
	bool is_part = line->text.ptr;
	cells[LINE_DURATION] = (struct cell){.number = line->duration,
					     .lead = mark_if(span->inexact),
					     .tint = is_part ? TINT_FAINT : TINT_NONE};
	cells[LINE_SHARE] = percent_cell(line->duration, span->duration);
	cells[LINE_SHARE].is_absent = !is_part;
	cells[LINE_START].number = span->start - report->origin;
	cells[LINE_FUNCTION].text = name_of(report->view, span->symbol);
	cells[LINE_PART].text = is_part ? line->text : STR("");
	cells[LINE_TEXT] = is_part ? (struct cell){.text = line->text, .lead = STR("  ")}
				   : (struct cell){.text = cells[LINE_FUNCTION].text, .tint = TINT_STRONG};
	if (is_part && report->is_text)
		return;
	if (profile->wall_zero)
		report->date = (report->is_text ? time_of_day_text
						: date_text)(profile->wall_zero + span->start, MICROSECONDS);
	else
		snprintf(report->date.text, sizeof report->date.text, "%.6f s",
			 (double)cells[LINE_START].number / 1e9);
	cells[LINE_CLOCK].text = str_from(report->date.text);
	report->scratch.len = 0;
	thread_add_label(&report->scratch, profile, span->thread, true);
	cells[LINE_THREAD].text = strbuf_str(&report->scratch);
}

static void write_lines(struct longest_report *report, const struct report_options *options, FILE *out)
{
	static const struct column columns[LINE_COLUMN_COUNT] = {
		[LINE_DURATION] = {.key = "duration", .title = "Duration", .type = COLUMN_DURATION},
		[LINE_SHARE] = {.key = "share_percent", .title = "Share", .type = COLUMN_PERCENT},
		[LINE_START] = {.key = "start", .type = COLUMN_DURATION},
		[LINE_CLOCK] = {.key = "start_time", .title = "Started", .type = COLUMN_WORDS},
		[LINE_THREAD] = {.key = "thread", .title = "Thread", .type = COLUMN_WORDS},
		[LINE_FUNCTION] = {.key = "name", .type = COLUMN_WORDS},
		[LINE_PART] = {.key = "part", .type = COLUMN_WORDS},
		[LINE_TEXT] = {.title = "Function, and what it did",
			       .type = COLUMN_NAME,
			       .is_verbatim = true},
	};
	vec_foreach (span, &report->spans)
		add_lines(report, span);
	SCOPED(strbuf_deinit) struct strbuf footer = {0};
	call_columns_add_legend(report->view, &footer);
	report_write_sheet(&(struct sheet){.view = report->view,
					   .columns = columns,
					   .shown = COLUMN_BIT(LINE_COLUMN_COUNT) - 1,
					   .row_count = report->lines.len,
					   .fill = fill_line,
					   .context = report},
			   options, strbuf_str(&footer), out);
}

static void write_optional(struct json_writer *json, const char *key, uint32_t id, struct str text)
{
	if (id)
		json_str(json, key, text);
	else
		json_null(json, key);
}

static void write_part(struct longest_report *report, const struct long_span *span,
		       const struct span_part *part, struct json_writer *json)
{
	const struct view *view = report->view;
	const struct span_cause *cause = &part->cause;
	breakdown_path(&report->breakdown, part, &report->path);
	json_begin_object(json, NULL);
	json_string(json, "kind", kind_keys[cause->kind]);
	json_str(json, "name", name_of(view, report->path.len ? vec_last(&report->path) : span->symbol));
	json_int(json, "duration", part->duration);
	json_begin_array(json, "path");
	vec_foreach (symbol, &report->path)
		json_str(json, NULL, name_of(view, *symbol));
	json_end_array(json);
	write_optional(json, "waited_in", cause->callee, name_of(view, cause->callee));
	write_optional(json, "waker", cause->waker, name_of(view, cause->waker));
	write_optional(json, "waker_thread", cause->waker_thread,
		       profile_str(view->profile, cause->waker_thread));
	write_optional(json, "lock", cause->lock, profile_str(view->profile, cause->lock));
	json_end_object(json);
}

static void write_span(struct longest_report *report, const struct long_span *span, struct json_writer *json)
{
	const struct profile *profile = report->view->profile;
	json_begin_object(json, NULL);
	json_str(json, "name", name_of(report->view, span->symbol));
	json_int(json, "duration", span->duration);
	json_int(json, "start", span->start - report->origin);
	struct date_text date = date_text(profile->wall_zero + span->start, MICROSECONDS);
	write_optional(json, "start_time", profile->wall_zero != 0, str_from(date.text));
	report->scratch.len = 0;
	thread_add_label(&report->scratch, profile, span->thread, true);
	json_str(json, "thread", strbuf_str(&report->scratch));
	json_int(json, "pid", profile->threads.data[span->thread].pid);
	json_int(json, "tid", profile->threads.data[span->thread].tid);
	json_bool(json, "inexact", span->inexact);
	breakdown_explain(&report->breakdown, span);
	json_begin_array(json, "parts");
	vec_foreach (part, &report->breakdown.parts)
		write_part(report, span, part, json);
	json_end_array(json);
	json_end_object(json);
}

void report_write_longest(const struct view *view, const struct report_options *options, FILE *out)
{
	SCOPED(longest_report_deinit)
	struct longest_report report = {.view = view, .is_text = options->style.format == REPORT_TEXT};
	longest_find(&report.spans, view, options->longest, options->symbol);
	breakdown_init(&report.breakdown, view);
	int64_t last;
	profile_time_span(view->profile, &report.origin, &last);
	if (options->style.format != REPORT_JSON) {
		write_lines(&report, options, out);
		return;
	}
	SCOPED(report_json_deinit) struct json_writer json;
	report_json_init(&json, view, out);
	json_begin_array(&json, "rows");
	vec_foreach (span, &report.spans)
		write_span(&report, span, &json);
	json_end_array(&json);
}
