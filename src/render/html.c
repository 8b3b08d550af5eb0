#include "render/html.h"

#include "base/text.h"
#include "render/html/edges.h"
#include "render/html/notices.h"
#include "render/html/packing.h"
#include "render/html/series.h"
#include "render/html/sources.h"

extern const char viewer_script[], viewer_style[];

/* The policy makes the browser itself refuse any request. */
static const char page_head[] = "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
				"<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
				"<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
				"script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:\">\n"
				"<meta name=\"generator\" content=\"Cairn " CAIRN_VERSION "\">\n"
				"<link rel=\"icon\" href=\"data:,\">\n";

struct page {
	const struct view *view;
	const struct view *baseline; /* NULL unless it is a diff */
	const struct html_options *options;
	struct strbuf title; /* printable */
	struct page_tables tables;
	struct strbuf numbers;
};

static void page_deinit(struct page *page)
{
	strbuf_deinit(&page->title);
	page_tables_deinit(&page->tables);
	strbuf_deinit(&page->numbers);
}

static void write_metrics(struct json_writer *json, const struct profile *profile)
{
	static const char *const kinds[METRIC_KIND_COUNT] = {[METRIC_SAMPLED] = "sampled",
							     [METRIC_COUNTED] = "counted",
							     [METRIC_TRACED] = "traced",
							     [METRIC_OTHER] = "sampled"};
	json_begin_array(json, "metrics");
	vec_foreach (metric, &profile->metrics) {
		json_begin_object(json, NULL);
		json_str(json, "name", profile_str(profile, metric->name));
		json_str(json, "unit", profile_str(profile, metric->unit));
		json_string(json, "kind", kinds[metric->kind]);
		json_bool(json, "hasWaits", metric->traits & METRIC_SPAN);
		json_end_object(json);
	}
	json_end_array(json);
}

static void write_about(struct json_writer *json, const struct page *page)
{
	const struct view *view = page->view;
	json_begin_object(json, "about");
	json_str(json, "title", strbuf_str(&page->title));
	json_str(json, "format", profile_str(view->profile, view->profile->format));
	json_str(json, "command", profile_str(view->profile, view->profile->command));
	json_bool(json, "isDiff", page->baseline);
	json_bool(json, "normalizes", page->options->normalize);
	json_uint(json, "metric", view->metric == NO_ID ? 0 : view->metric);
	json_bool(json, "counts", view->options.weighting != WEIGHT_VALUE);
	json_bool(json, "perThread", view->options.per_thread);
	json_bool(json, "foldsRecursion", view->options.fold_recursion);
	json_begin_array(json, "filters");
	notices_write_filters(json, view);
	json_end_array(json);
	json_begin_array(json, "notices");
	if (page->baseline)
		notices_write(json, page->baseline, "before: ");
	notices_write(json, view, page->baseline ? "after: " : "");
	json_end_array(json);
	json_end_object(json);
}

/* Writes the header that viewer/src/data/unpack.ts declares, and fills the page's numbers. */
static void write_header(struct page *page, FILE *file)
{
	SCOPED(json_writer_deinit) struct json_writer json;
	json_writer_init(&json, file, false);
	json_begin_object(&json, NULL);
	write_about(&json, page);
	write_metrics(&json, page->view->profile);

	struct series_output output = {&page->tables, &json, &page->numbers, page->view};
	json_begin_array(&json, "series");
	series_write_all(&output, page->view);
	if (page->baseline)
		series_write_all(&output, page->baseline);
	json_end_array(&json);
	json_begin_array(&json, "edges");
	edges_write_all(&output, page->view);
	if (page->baseline)
		edges_write_all(&output, page->baseline);
	json_end_array(&json);
	page_tables_pack(&page->tables, &page->numbers);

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

void html_write_diff(const struct view *before, const struct view *after, const struct html_options *options,
		     FILE *file)
{
	SCOPED(page_deinit) struct page page = {.view = after, .baseline = before, .options = options};
	page_tables_init(&page.tables, before);
	text_add_printable(&page.title, str_from(options->title ? options->title : "Profile"));
	write_head(&page, file);
	fputs("<script id=\"header\" type=\"application/json\">", file);
	write_header(&page, file);
	fputs("</script>\n<script id=\"numbers\" type=\"text/plain\">", file);
	packed_write(strbuf_str(&page.numbers), file);
	fprintf(file, "</script>\n<script>%s</script>\n</html>\n", viewer_script);
}

void html_write(const struct view *view, const struct html_options *options, FILE *file)
{
	html_write_diff(NULL, view, options, file);
}
