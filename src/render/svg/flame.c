/* Draws a flame graph. flame.js reads the boxes back from the picture, so their shape is a contract with it.
 */
#include "render/svg/flame.h"

#include <inttypes.h>
#include <math.h>
#include <sys/param.h>

#include "base/parallel.h"
#include "base/text.h"
#include "render/svg/captions.h"
#include "render/svg/colours.h"

extern const char flame_style[], flame_script[];

enum { HEADER_HEIGHT = 74, FOOTER_HEIGHT = 34, LABEL_INSET = 3, BATCHES = 16, BATCH_BOXES = 512 };
/* The advance of the usual monospace fonts, in em. */
#define CHARACTER_WIDTH 0.602

struct painter {
	const struct flame_graph *graph;
	const struct flame_options *options;
	FILE *file;
	struct strbuf svg, text;
	uint64_t rows, height;
	double pixels_per_cost, largest_change;
};

static void painter_deinit(struct painter *painter)
{
	strbuf_deinit(&painter->svg);
	strbuf_deinit(&painter->text);
}

static void flush(struct painter *painter)
{
	fwrite(painter->svg.data, 1, painter->svg.len, painter->file);
	painter->svg.len = 0;
}

/* Moves the plain text that was gathered into the picture. */
static void take_text(struct painter *painter)
{
	text_add_xml(&painter->svg, strbuf_str(&painter->text));
	painter->text.len = 0;
}

/* Five decimals keep the narrowest boxes in place when they are zoomed. */
static void add_pixels(struct strbuf *svg, struct str before, double pixels)
{
	strbuf_add(svg, before);
	enum { DECIMALS = 5, SCALE = 100000 };
	uint64_t scaled = (uint64_t)(pixels * SCALE + 0.5);
	if (scaled % SCALE)
		strbuf_add_fixed(svg, scaled, DECIMALS);
	else
		strbuf_add_u64(svg, scaled / SCALE);
}

/* As much of `text` as fits, ending in an ellipsis if that is not all. */
static void add_fitted(struct strbuf *svg, struct str text, size_t columns)
{
	bool fits = text_fit(text, columns).len == text.len;
	text_add_xml(svg, fits ? text : text_fit(text, columns - 1));
	strbuf_add(svg, fits ? STR("") : STR("…"));
}

static bool is_truncation(const struct box *box)
{
	return box->kind == FRAME_MARKER && str_equal(box->name, STR("[truncated]"));
}

static uint32_t box_colour(const struct painter *painter, const struct box *box)
{
	if (!painter->graph->before)
		return palette_colour(painter->options->palette, box, caption_module(painter->graph, box));
	if (box->part == PART_VANISHED)
		return VANISHED_COLOUR;
	bool changed = box->part == PART_MAIN && painter->largest_change > 0;
	return change_colour(changed ? ((double)box->self - box->self_before) / painter->largest_change : 0);
}

static void open_group(struct strbuf *svg, const struct box *box, bool labelled)
{
	static const char *const kinds[FRAME_KIND_COUNT] = {"", " kernel", " jit", " marker"};
	strbuf_add(svg, STR("<g class=\"frame"));
	strbuf_add(svg, str_from(kinds[box->kind]));
	strbuf_add(svg, labelled ? STR(" labelled") : STR(""));
	strbuf_add(svg, box->inlined ? STR(" inlined") : STR(""));
	strbuf_add(svg, box->total < 0 ? STR(" negative") : STR(""));
	strbuf_add(svg, box->part != PART_MAIN ? STR(" vanished") : STR(""));
	strbuf_add(svg, STR("\">"));
}

/* Ends an open rect element. */
static void add_fill(struct painter *painter, const struct box *box)
{
	uint32_t colour = box_colour(painter, box);
	char bytes[] = {(char)(colour >> 16), (char)(colour >> 8), (char)colour};
	if (is_truncation(box)) {
		strbuf_add(&painter->svg, STR("\" fill=\"url(#hatch)"));
	} else {
		strbuf_add(&painter->svg, STR("\" fill=\"#"));
		strbuf_add_hex(&painter->svg, (struct str){bytes, sizeof bytes});
	}
	strbuf_add(&painter->svg, STR("\"/>"));
}

static void add_box(struct painter *painter, const struct box *box, const struct call_stats *stats)
{
	enum { FEWEST_COLUMNS = 3 };
	const struct flame_options *options = painter->options;
	struct strbuf *svg = &painter->svg;
	uint64_t row = options->icicle ? box->depth : painter->rows - 1 - box->depth;
	double x = SIDE_MARGIN + box->start * painter->pixels_per_cost,
	       width = box->width * painter->pixels_per_cost;
	double y = (double)(HEADER_HEIGHT + row * options->row_height),
	       height = (double)options->row_height - 1;
	double columns = (width - 2 * LABEL_INSET) / (CHARACTER_WIDTH * (double)options->font_size);
	bool labelled = box->name.len && (columns >= FEWEST_COLUMNS || columns >= (double)box->name.len);

	open_group(svg, box, labelled);
	strbuf_add(svg, STR("<title>"));
	strbuf_add(&painter->text, box->name);
	caption_add_figures(&painter->text, painter->graph, box, stats);
	take_text(painter);
	add_pixels(svg, STR("</title><rect x=\""), x);
	add_pixels(svg, STR("\" y=\""), y);
	add_pixels(svg, STR("\" width=\""), width);
	add_pixels(svg, STR("\" height=\""), height);
	add_fill(painter, box);
	if (labelled) {
		add_pixels(svg, STR("<text x=\""), x + LABEL_INSET);
		add_pixels(svg, STR("\" y=\""), y + round(height / 2 + 0.35 * (double)options->font_size));
		strbuf_add(svg, STR("\">"));
		add_fitted(svg, box->name, (size_t)columns);
		strbuf_add(svg, STR("</text>"));
	}
	strbuf_add(svg, STR("</g>\n"));
}

/* Boxes are drawn on threads, a batch each, and written in order. */
struct batches {
	struct painter painters[BATCHES];
	const struct call_stats *stats;
	size_t first_box;
};

static void add_batch(void *context, size_t index)
{
	struct batches *batches = context;
	struct painter painter =
		batches->painters[index]; /* a copy shares no cache line with its neighbours */
	size_t first = batches->first_box + index * BATCH_BOXES;
	for (size_t i = first; i < MIN(first + BATCH_BOXES, painter.graph->boxes.len); i++)
		add_box(&painter, &painter.graph->boxes.data[i], batches->stats ? &batches->stats[i] : NULL);
	batches->painters[index] = painter;
}

static void write_boxes(const struct painter *painter)
{
	AUTO(free) struct call_stats *stats = caption_call_stats(painter->graph);
	struct batches batches = {.stats = stats};
	for (size_t i = 0; i < BATCHES; i++) {
		batches.painters[i] = *painter;
		batches.painters[i].svg = batches.painters[i].text = (struct strbuf){0};
	}
	for (size_t count; batches.first_box < painter->graph->boxes.len;
	     batches.first_box += count * BATCH_BOXES) {
		count = MIN(BATCHES, (painter->graph->boxes.len - batches.first_box - 1) / BATCH_BOXES + 1);
		parallel_for(count, add_batch, &batches);
		for (size_t i = 0; i < count; i++)
			flush(&batches.painters[i]);
	}
	for (size_t i = 0; i < BATCHES; i++)
		painter_deinit(&batches.painters[i]);
}

static void add_boxes(struct painter *painter)
{
	const struct flame_graph *graph = painter->graph;
	uint64_t font_size = painter->options->font_size;
	strbuf_printf(&painter->svg,
		      "<g id=\"frames\" class=\"%s%s\" font-size=\"%" PRIu64
		      "\" data-character-width=\"%.3f\">\n",
		      painter->options->icicle ? "icicle" : "flame", graph->before ? " differential" : "",
		      font_size, CHARACTER_WIDTH * (double)font_size);
	flush(painter);
	write_boxes(painter);
	strbuf_add(&painter->svg, STR("</g>\n"));
	if (!graph->boxes.len)
		strbuf_printf(&painter->svg, "<text id=\"empty\" x=\"%d\" y=\"%d\">Nothing to show</text>\n",
			      SIDE_MARGIN, HEADER_HEIGHT + 12);
}

/* With these, a search can tell whether its share leaves something out. */
static void add_omitted_names(struct painter *painter)
{
	strbuf_add(&painter->svg, STR("<metadata id=\"omitted\">"));
	vec_foreach (name, &painter->graph->omitted.items) {
		text_add_xml(&painter->svg, *name);
		strbuf_add_char(&painter->svg, '\n');
	}
	strbuf_add(&painter->svg, STR("</metadata>\n"));
}

static void add_heading(struct painter *painter, const char *id, unsigned y, unsigned character_width)
{
	strbuf_printf(&painter->svg, "<text id=\"%s\" x=\"%d\" y=\"%u\">", id, SIDE_MARGIN, y);
	add_fitted(&painter->svg, strbuf_str(&painter->text), painter->options->width / character_width);
	strbuf_add(&painter->svg, STR("</text>\n"));
	painter->text.len = 0;
}

static void add_header(struct painter *painter)
{
	strbuf_printf(&painter->svg,
		      "<g id=\"header\"><rect class=\"paper\" width=\"100%%\" height=\"%d\"/>\n",
		      HEADER_HEIGHT - 2);
	caption_add_title(&painter->text, painter->graph);
	add_heading(painter, "title", 24, 10);
	caption_add_subtitle(&painter->text, painter->graph);
	add_heading(painter, "subtitle", 44, 6);
	strbuf_add(&painter->svg, STR("</g>\n"));
}

/* The name in the legend of what sets a box apart; NULL if nothing does. */
static const char *legend_label(const struct painter *painter, const struct box *box)
{
	double change = (double)box->self - box->self_before;
	if (is_truncation(box))
		return "outer frames missing";
	if (painter->graph->before && box->part != PART_MAIN)
		return box->part == PART_VANISHED ? "only before" : NULL;
	if (painter->graph->before)
		return change > 0 ? "more self cost" : change < 0 ? "less self cost" : NULL;
	if (box->total < 0)
		return "negative";
	if (box->inlined)
		return "inlined";
	return box->kind == FRAME_KERNEL ? "kernel" : box->kind == FRAME_JIT ? "JIT" : NULL;
}

static void add_legend(struct painter *painter)
{
	enum { SWATCH = 12, GAP = 6, LETTER_WIDTH = 7 };
	SCOPED(strset_deinit) struct strset labels = {0};
	size_t x = SIDE_MARGIN;
	strbuf_printf(&painter->svg, "<g id=\"legend\" transform=\"translate(0 %" PRIu64 ")\">\n",
		      painter->height - FOOTER_HEIGHT + SWATCH);
	vec_foreach (box, &painter->graph->boxes) {
		struct str label = str_from(legend_label(painter, box));
		if (!label.len || strset_find(&labels, label) != NO_ID)
			continue;
		strset_add(&labels, label);
		struct box sample = *box;
		sample.self_before = (double)box->self -
				     copysign(painter->largest_change, (double)box->self - box->self_before);
		strbuf_printf(&painter->svg, "<g%s><rect x=\"%zu\" width=\"%d\" height=\"%d",
			      box->total < 0 ? " class=\"negative\"" : "", x, SWATCH, SWATCH);
		add_fill(painter, &sample);
		strbuf_printf(&painter->svg, "<text x=\"%zu\" y=\"10\">%s</text></g>\n", x + SWATCH + GAP,
			      label.ptr);
		x += SWATCH + 3 * GAP + label.len * LETTER_WIDTH;
	}
	strbuf_add(&painter->svg, STR("</g>\n"));
}

static void add_opening(struct painter *painter)
{
	uint64_t width = painter->options->width;
	strbuf_printf(&painter->svg,
		      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
		      "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%" PRIu64 "\" height=\"%" PRIu64
		      "\" viewBox=\"0 0 %" PRIu64 " %" PRIu64 "\">\n"
		      "<style><![CDATA[\n%s]]></style>\n"
		      "<pattern id=\"hatch\" width=\"8\" height=\"8\" patternUnits=\"userSpaceOnUse\" "
		      "patternTransform=\"rotate(45)\">"
		      "<path d=\"M0 0h8v8H0z\" fill=\"#e4e5e9\"/><path d=\"M0 0h3v8H0z\" "
		      "fill=\"#c2c5cd\"/></pattern>\n"
		      "<rect class=\"paper\" width=\"100%%\" height=\"100%%\"/>\n",
		      width, painter->height, width, painter->height, flame_style);
}

static void paint(const struct flame_graph *graph, FILE *out)
{
	SCOPED(painter_deinit)
	struct painter painter = {.graph = graph, .options = graph->options, .file = out, .rows = 1};
	vec_foreach (box, &graph->boxes) {
		if (box->depth >= painter.rows)
			painter.rows = box->depth + 1;
		if (box->part == PART_MAIN)
			painter.largest_change =
				fmax(painter.largest_change, fabs((double)box->self - box->self_before));
	}
	painter.height = HEADER_HEIGHT + painter.rows * graph->options->row_height + FOOTER_HEIGHT;
	if (graph->boxes.len)
		painter.pixels_per_cost = ((double)graph->options->width - 2 * SIDE_MARGIN) / graph->width;
	add_opening(&painter);
	add_boxes(&painter);
	add_legend(&painter);
	add_header(&painter);
	add_omitted_names(&painter);
	strbuf_printf(&painter.svg, "<script><![CDATA[\n%s]]></script>\n</svg>\n", flame_script);
	flush(&painter);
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
