/* The picture around a flame graph's boxes: headings, legend, style and script. */
#include "render/svg/flame.h"

#include <inttypes.h>
#include <math.h>

#include "base/text.h"
#include "render/svg/boxes.h"
#include "render/svg/captions.h"

extern const char flame_style[], flame_script[];

enum { FOOTER_HEIGHT = 34 };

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

/* The name in the legend of what sets a box apart; NULL if nothing does. */
static const char *legend_label(const struct flame_graph *graph, const struct box *box)
{
	if (box_is_truncation(box))
		return "outer frames missing";
	if (box->part != PART_MAIN)
		return box->part == PART_VANISHED ? "only before" : NULL;
	if (graph->before)
		return box_self_change(box) > 0	  ? "more self cost"
		       : box_self_change(box) < 0 ? "less self cost"
						  : NULL;
	if (box->total < 0)
		return "negative";
	if (box->inlined)
		return "inlined";
	return box->kind == FRAME_KERNEL ? "kernel" : box->kind == FRAME_JIT ? "JIT" : NULL;
}

/* Each entry has the colour of the first box that it describes; a change, at its strongest. */
static void add_legend(struct strbuf *svg, const struct canvas *canvas, uint64_t top)
{
	enum { SWATCH = 12, GAP = 6, LETTER_WIDTH = 7 };
	SCOPED(strset_deinit) struct strset labels = {0};
	size_t x = SIDE_MARGIN;
	strbuf_printf(svg, "<g id=\"legend\" transform=\"translate(0 %" PRIu64 ")\">\n", top + SWATCH);
	vec_foreach (box, &canvas->graph->boxes) {
		struct str label = str_from(legend_label(canvas->graph, box));
		if (!label.len || strset_find(&labels, label) != NO_ID)
			continue;
		strset_add(&labels, label);
		struct box example = *box;
		example.self_before =
			(double)box->self - copysign(canvas->largest_change, box_self_change(box));
		strbuf_add(svg, box->total < 0 ? STR("<g class=\"negative\">") : STR("<g>"));
		strbuf_printf(svg, "<rect x=\"%zu\" width=\"%d\" height=\"%d\" fill=\"", x, SWATCH, SWATCH);
		box_add_fill(svg, canvas, &example);
		strbuf_printf(svg, "\"/><text x=\"%zu\" y=\"10\">%s</text></g>\n", x + SWATCH + GAP,
			      label.ptr);
		x += SWATCH + 3 * GAP + label.len * LETTER_WIDTH;
	}
	strbuf_add(svg, STR("</g>\n"));
}

static void add_text_line(struct strbuf *svg, const char *id, unsigned y, struct str text, size_t columns)
{
	strbuf_printf(svg, "<text id=\"%s\" x=\"%d\" y=\"%u\">", id, SIDE_MARGIN, y);
	svg_add_fitted(svg, text, columns);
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

/* With these, a search can tell whether its share leaves something out. */
static void add_omitted_names(struct strbuf *svg, const struct flame_graph *graph)
{
	strbuf_add(svg, STR("<metadata id=\"omitted\">"));
	vec_foreach (name, &graph->omitted.items) {
		text_add_xml(svg, *name);
		strbuf_add_char(svg, '\n');
	}
	strbuf_add(svg, STR("</metadata>\n"));
}

static void paint(const struct flame_graph *graph, FILE *out)
{
	struct canvas canvas = canvas_for(graph);
	uint64_t bottom = HEADER_HEIGHT + canvas.rows * graph->options->row_height;
	write_opening(graph->options->width, bottom + FOOTER_HEIGHT, out);
	boxes_write(&canvas, out);
	SCOPED(strbuf_deinit) struct strbuf svg = {0};
	add_legend(&svg, &canvas, bottom);
	add_header(&svg, graph);
	add_omitted_names(&svg, graph);
	fprintf(out, "%s<script><![CDATA[\n%s]]></script>\n</svg>\n", strbuf_cstr(&svg), flame_script);
}

static struct error *check_pixels(const char *option, uint64_t value, uint64_t least, uint64_t most)
{
	if (value >= least && value <= most)
		return NULL;
	return error_usage("--%s must be from %" PRIu64 " to %" PRIu64, option, least, most);
}

struct error *flame_options_check(const struct flame_options *options)
{
	TRY(check_pixels("width", options->width, 100, 1000000));
	TRY(check_pixels("row-height", options->row_height, 2, 1000));
	TRY(check_pixels("font-size", options->font_size, 1, 1000));
	if (options->min_width >= (double)options->width)
		return error_usage("--min-width must be less than the width");
	if (options->inverted && options->order == ORDER_TIME)
		return error_usage("--inverted merges stacks, so it cannot go with --order time");
	return NULL;
}

void flame_write(const struct view *view, const struct flame_options *options, FILE *out)
{
	SCOPED(flame_graph_deinit) struct flame_graph graph = {.view = view, .options = options};
	if (options->order == ORDER_TIME)
		flame_graph_order_by_time(&graph);
	else
		flame_graph_merge(&graph);
	paint(&graph, out);
}

void flame_write_diff(const struct view *before, const struct view *after, bool normalize,
		      const struct flame_options *options, FILE *out)
{
	SCOPED(flame_graph_deinit)
	struct flame_graph graph = {
		.view = after, .options = options, .before = before, .normalized = normalize};
	flame_graph_compare(&graph);
	paint(&graph, out);
}
