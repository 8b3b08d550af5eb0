/* The picture around a flame graph's boxes: headings, style and script. */
#include "render/svg/flame.h"

#include <inttypes.h>

#include "base/text.h"
#include "render/name_fit.h"
#include "render/svg/boxes.h"
#include "render/svg/captions.h"
#include "render/svg/caution_lines.h"
#include "render/svg/data.h"
#include "render/svg/legend.h"

extern const char flame_style[], flame_script[];

static void write_opening(uint64_t width, uint64_t height, FILE *out)
{
	fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<svg xmlns=\"http://www.w3.org/2000/svg\"", out);
	fprintf(out, " width=\"%" PRIu64 "\" height=\"%" PRIu64 "\"", width, height);
	fprintf(out, " viewBox=\"0 0 %" PRIu64 " %" PRIu64 "\">\n", width, height);
	fprintf(out, "<style><![CDATA[\n%s]]></style>\n", flame_style);
	fputs("<pattern id=\"hatch\" width=\"8\" height=\"8\" patternUnits=\"userSpaceOnUse\">"
	      "<path d=\"M0 0h8v8H0z\"/><path class=\"stripes\" d=\"M-2 2l4-4M0 8l8-8M6 "
	      "10l4-4\"/></pattern>\n"
	      "<rect class=\"paper\" width=\"100%\" height=\"100%\"/>\n",
	      out);
}

static void add_text_line(struct strbuf *svg, const char *id, unsigned y, struct str text, size_t columns)
{
	strbuf_printf(svg, "<text id=\"%s\" x=\"%d\" y=\"%u\">", id, SIDE_MARGIN, y);
	SCOPED(strbuf_deinit) struct strbuf fitted = {0};
	text_add_cut(&fitted, text, columns);
	text_add_xml(svg, strbuf_str(&fitted));
	strbuf_add(svg, STR("</text>\n"));
}

static void add_header(struct strbuf *svg, const struct flame_graph *graph)
{
	enum { TITLE_Y = 24, TITLE_LETTER_WIDTH = 10, SUBTITLE_Y = 44, SUBTITLE_LETTER_WIDTH = 6 };
	SCOPED(strbuf_deinit) struct strbuf title = {0}, subtitle = {0};
	caption_add_title(&title, graph);
	caption_add_subtitle(&subtitle, graph);
	uint64_t width = graph->options->width;
	strbuf_printf(svg, "<g id=\"header\"><rect class=\"paper\" width=\"100%%\" height=\"%d\"/>\n",
		      HEADER_HEIGHT - 2);
	add_text_line(svg, "title", TITLE_Y, strbuf_str(&title), width / TITLE_LETTER_WIDTH);
	add_text_line(svg, "subtitle", SUBTITLE_Y, strbuf_str(&subtitle), width / SUBTITLE_LETTER_WIDTH);
	if (!graph->boxes.len)
		add_text_line(svg, "empty", HEADER_HEIGHT + 12, STR("Nothing to show"), SIZE_MAX);
	strbuf_add(svg, STR("</g>\n"));
}

static void paint(const struct flame_graph *graph, FILE *out)
{
	SCOPED(layout_deinit) struct layout layout;
	layout_init(&layout, graph);
	AUTO(free) struct call_stats *stats = caption_call_stats(graph);
	SCOPED(strbuf_deinit) struct strbuf svg = {0};
	uint64_t width = graph->options->width, height = layout.bottom + FOOTER_HEIGHT;
	height += caution_lines_add(&svg, graph->view, width, SIDE_MARGIN, height);
	write_opening(width, height, out);
	boxes_add_outline(&svg, &layout);
	boxes_add_drawn(&svg, &layout, stats);
	legend_add(&svg, &layout);
	add_header(&svg, graph);
	fwrite(svg.data, 1, svg.len, out);
	flame_data_write(&layout, stats, out);
	svg.len = 0;
	text_add_xml(&svg, str_from(flame_script));
	fprintf(out, "<script>%s</script>\n</svg>\n", strbuf_cstr(&svg));
}

void flame_write(const struct view *view, const struct flame_options *options, FILE *out)
{
	SCOPED(flame_graph_deinit) struct flame_graph graph = {.view = view, .options = options};
	for (enum frame_kind kind = 0; kind < FRAME_KIND_COUNT; kind++)
		graph.kind_colours[kind] = palette_kind_colour(options->palette, kind);
	if (options->order == ORDER_TIME)
		flame_graph_order_by_time(&graph);
	else
		flame_graph_merge(&graph);
	paint(&graph, out);
}

void flame_write_diff(const struct comparison *comparison, const struct flame_options *options, FILE *out)
{
	SCOPED(flame_graph_deinit)
	struct flame_graph graph = {
		.view = &comparison->sides[AFTER], .options = options, .comparison = comparison};
	flame_graph_compare(&graph);
	paint(&graph, out);
}
