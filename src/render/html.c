#include "render/html.h"

#include <math.h>

#include "base/text.h"
#include "render/html/edges.h"
#include "render/html/merging.h"
#include "render/html/metrics.h"
#include "render/html/notices.h"
#include "render/html/packing.h"
#include "render/html/series.h"
#include "render/html/sources.h"

#define NANOSECONDS_PER_SECOND 1000000000

extern const char viewer_script[], viewer_style[];

/* The policy makes the browser itself refuse any request. */
static const char page_head[] = "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
				"<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
				"<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
				"script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:\">\n"
				"<meta name=\"generator\" content=\"Cairn " CAIRN_VERSION "\">\n"
				"<link rel=\"icon\" href=\"data:,\">\n";

struct page {
	const struct view *view; /* in a diff, of the first run after the change */
	const struct html_options *options;
	bool normalizes;
	VEC(struct page_run) runs;
	struct strbuf title; /* printable */
	struct page_tables tables;
	struct series_output series;
};

static void page_deinit(struct page *page)
{
	vec_foreach (run, &page->runs)
		page_run_deinit(run);
	vec_deinit(&page->runs);
	strbuf_deinit(&page->title);
	page_tables_deinit(&page->tables);
	strbuf_deinit(&page->series.numbers);
}

static void add_run(struct page *page, const struct view *view, const char *name, enum side side)
{
	vec_push(&page->runs, (struct page_run){0});
	page_run_init(&vec_last(&page->runs), view, page->view, name);
	vec_last(&page->runs).is_baseline = side == BEFORE;
}

/* Each is its start and its end, in the page's time. */
static void write_gaps(struct json_writer *json, const struct profile *profile, int64_t origin)
{
	AUTO_VEC interval_vec gaps = {0};
	profile_find_gaps(profile, &gaps);
	json_begin_array(json, "gaps");
	vec_foreach (gap, &gaps) {
		json_begin_array(json, NULL);
		json_number(json, NULL, cost_text((cost_t)gap->start - origin, 0).digits);
		json_number(json, NULL, cost_text((cost_t)gap->end - origin, 0).digits);
		json_end_array(json);
	}
	json_end_array(json);
}

static void write_times(struct json_writer *json, const struct page *page)
{
	const struct profile *profile = page->view->profile;
	int64_t first, last;
	bool has_clock = profile_time_span(profile, &first, &last) && profile->wall_zero;
	json_uint(json, "duration", (uint64_t)(last - first));
	json_uint(json, "timeStep", (uint64_t)page->series.time_step);
	write_gaps(json, profile, first);
	cost_t start = (cost_t)profile->wall_zero + first;
	if (!has_clock || start < 0) {
		json_null(json, "clock");
		return;
	}
	json_begin_object(json, "clock");
	json_uint(json, "seconds", (uint64_t)(start / NANOSECONDS_PER_SECOND));
	json_uint(json, "nanoseconds", (uint64_t)(start % NANOSECONDS_PER_SECOND));
	json_end_object(json);
}

static void write_about(struct json_writer *json, const struct page *page)
{
	const struct view *view = page->view;
	json_begin_object(json, "about");
	json_str(json, "title", strbuf_str(&page->title));
	json_str(json, "format", profile_str(view->profile, view->profile->format));
	json_str(json, "command", profile_str(view->profile, view->profile->command));
	json_bool(json, "isDiff", page->runs.len > 1);
	json_bool(json, "normalizes", page->normalizes);
	json_uint(json, "metric", view->metric == NO_ID ? 0 : view->metric);
	json_bool(json, "counts", view->options.weighting != WEIGHT_VALUE);
	json_bool(json, "perThread", view->options.per_thread);
	json_bool(json, "foldsRecursion", view->options.fold_recursion);
	write_times(json, page);
	json_begin_array(json, "filters");
	notices_write_filters(json, view);
	json_end_array(json);
	json_end_object(json);
}

/* Writes the header that viewer/src/data/unpack.ts declares. */
static void write_header(struct page *page, struct strbuf *packed_tables, FILE *file)
{
	SCOPED(json_writer_deinit) struct json_writer json;
	json_writer_init(&json, file, false);
	json_begin_object(&json, NULL);
	write_about(&json, page);
	page_write_metrics(&json, page->view, page->runs.data, page->runs.len);
	page_write_runs(&json, page->view, page->runs.data, page->runs.len);
	json_uint(&json, "seriesCount", page->series.count);

	json_begin_array(&json, "edges");
	for (size_t i = page->runs.len; i--;)
		edges_write(&json, &page->tables, &page->runs.data[i], i);
	json_end_array(&json);
	page_tables_pack(&page->tables, packed_tables);

	json_begin_array(&json, "sources");
	if (page->options->embed_source)
		sources_write(&json, page->view, &page->options->sources);
	json_end_array(&json);

	json_begin_array(&json, "strings");
	vec_foreach (string, &page->tables.strings.items)
		json_str(&json, NULL, *string);
	json_end_array(&json);
	json_end_object(&json);
}

static void write_head(struct page *page, FILE *file)
{
	SCOPED(strbuf_deinit) struct strbuf title = {0};
	text_add_xml(&title, strbuf_str(&page->title));
	fprintf(file, "%s<title>%s - Cairn</title>\n<style>%s</style>\n", page_head, strbuf_cstr(&title),
		viewer_style);
	fputs("<body><noscript>This profile needs JavaScript to be shown.</noscript>\n", file);
}

static void write_page(struct page *page, FILE *file)
{
	const char *title = page->options->title;
	text_add_printable(&page->title, str_from(title ? title : "Profile"));
	page_tables_init(&page->tables, page->runs.len > 1);
	page->series.tables = &page->tables;
	/* The last run goes first, so that a function of a diff has its module and file from after the
	 * change. */
	for (size_t i = page->runs.len; i--;)
		series_write(&page->series, &page->runs.data[i], i);
	write_head(page, file);
	fputs("<script id=\"header\" type=\"application/json\">", file);
	SCOPED(strbuf_deinit) struct strbuf tables = {0};
	write_header(page, &tables, file);
	fputs("</script>\n<script id=\"numbers\" type=\"text/plain\">", file);
	packed_write(strbuf_str(&tables), file);
	packed_write(strbuf_str(&page->series.numbers), file);
	fprintf(file, "</script>\n<script>%s</script>\n</html>\n", viewer_script);
}

void html_write(const struct view *view, const struct html_options *options, FILE *file)
{
	SCOPED(page_deinit) struct page page = {.view = view, .options = options};
	page.series.time_step = options->time_step > 0
					? (int64_t)fmin(options->time_step * NANOSECONDS_PER_SECOND, 1e15)
					: merging_step(view->profile);
	add_run(&page, view, "", AFTER);
	write_page(&page, file);
}

void html_write_diff(const struct comparison *comparison, const struct html_options *options, FILE *file)
{
	SCOPED(page_deinit)
	struct page page = {.view = comparison_runs(comparison, AFTER)->view,
			    .options = options,
			    .normalizes = comparison->normalize};
	for (size_t i = 0; i < comparison->runs.len; i++)
		add_run(&page, comparison->runs.data[i].view, comparison->runs.data[i].name,
			comparison_side(comparison, i));
	write_page(&page, file);
}
