#include "render/svg/boxes.h"

#include <inttypes.h>
#include <math.h>
#include <sys/param.h>

#include "base/parallel.h"
#include "base/text.h"
#include "render/svg/captions.h"

enum { LABEL_INSET = 3, FEWEST_COLUMNS = 3, BATCHES = 16, BATCH_BOXES = 512 };
/* Of the usual monospace fonts, in em: the advance, and how far the baseline lies below the middle. */
#define CHARACTER_WIDTH 0.602
#define BASELINE_DROP 0.35

struct canvas canvas_for(const struct flame_graph *graph)
{
	struct canvas canvas = {.graph = graph, .rows = 1};
	vec_foreach (box, &graph->boxes) {
		canvas.rows = MAX(canvas.rows, box->depth + 1);
		if (box->part == PART_MAIN)
			canvas.largest_change = fmax(canvas.largest_change, fabs(box_self_change(box)));
	}
	if (graph->boxes.len)
		canvas.pixels_per_cost = ((double)graph->options->width - 2 * SIDE_MARGIN) / graph->width;
	return canvas;
}

/* Five decimals keep the narrowest boxes in place when they are zoomed. */
static void add_pixels(struct strbuf *svg, struct str before, double pixels)
{
	enum { DECIMALS = 5, SCALE = 100000 };
	uint64_t scaled = (uint64_t)llround(pixels * SCALE);
	strbuf_add(svg, before);
	if (scaled % SCALE)
		strbuf_add_fixed(svg, scaled, DECIMALS);
	else
		strbuf_add_u64(svg, scaled / SCALE);
}

void svg_add_fitted(struct strbuf *svg, struct str text, size_t columns)
{
	bool fits = text_fit(text, columns).len == text.len;
	text_add_xml(svg, fits ? text : text_fit(text, columns - 1));
	strbuf_add(svg, fits ? STR("") : STR("…"));
}

bool box_is_truncation(const struct box *box)
{
	return box->kind == FRAME_MARKER && str_equal(box->name, STR(TRUNCATED_NAME));
}

static uint32_t box_colour(const struct canvas *canvas, const struct box *box)
{
	const struct flame_graph *graph = canvas->graph;
	if (!graph->before)
		return palette_colour(graph->options->palette, box->name, caption_module(graph, box),
				      box->kind, box->inlined);
	if (box->part != PART_MAIN)
		return change_colour(box->part == PART_VANISHED ? -CHANGE_STEPS : 0);
	return change_colour(change_step(box->self_before, (double)box->self, false));
}

void box_add_fill(struct strbuf *svg, const struct canvas *canvas, const struct box *box)
{
	if (box_is_truncation(box)) {
		strbuf_add(svg, STR("url(#hatch)"));
		return;
	}
	uint32_t colour = box_colour(canvas, box);
	char bytes[] = {(char)(colour >> 16), (char)(colour >> 8), (char)colour};
	strbuf_add_char(svg, '#');
	strbuf_add_hex(svg, (struct str){bytes, sizeof bytes});
}

static void open_group(struct strbuf *svg, const struct box *box, bool labelled)
{
	static const char *const kinds[FRAME_KIND_COUNT] = {"", " kernel", " jit", " marker", " script", ""};
	strbuf_add(svg, STR("<g class=\"frame"));
	strbuf_add(svg, str_from(kinds[box->kind]));
	strbuf_add(svg, labelled ? STR(" labelled") : STR(""));
	strbuf_add(svg, box->inlined ? STR(" inlined") : STR(""));
	strbuf_add(svg, box->total < 0 ? STR(" negative") : STR(""));
	strbuf_add(svg, box->part != PART_MAIN ? STR(" vanished") : STR(""));
	strbuf_add(svg, STR("\">"));
}

static void add_box(struct strbuf *svg, const struct canvas *canvas, const struct box *box,
		    struct str tooltip)
{
	const struct flame_options *options = canvas->graph->options;
	uint64_t row = options->icicle ? box->depth : canvas->rows - 1 - box->depth;
	double x = SIDE_MARGIN + box->start * canvas->pixels_per_cost;
	double y = (double)(HEADER_HEIGHT + row * options->row_height);
	double width = box->width * canvas->pixels_per_cost, height = (double)options->row_height - 1;
	double columns = (width - 2 * LABEL_INSET) / (CHARACTER_WIDTH * (double)options->font_size);
	bool labelled = box->name.len && (columns >= FEWEST_COLUMNS || columns >= (double)box->name.len);

	open_group(svg, box, labelled);
	strbuf_add(svg, STR("<title>"));
	text_add_xml(svg, tooltip);
	add_pixels(svg, STR("</title><rect x=\""), x);
	add_pixels(svg, STR("\" y=\""), y);
	add_pixels(svg, STR("\" width=\""), width);
	add_pixels(svg, STR("\" height=\""), height);
	strbuf_add(svg, STR("\" fill=\""));
	box_add_fill(svg, canvas, box);
	strbuf_add(svg, STR("\"/>"));
	if (labelled) {
		add_pixels(svg, STR("<text x=\""), x + LABEL_INSET);
		add_pixels(svg, STR("\" y=\""),
			   y + round(height / 2 + BASELINE_DROP * (double)options->font_size));
		strbuf_add(svg, STR("\">"));
		svg_add_fitted(svg, box->name, (size_t)columns);
		strbuf_add(svg, STR("</text>"));
	}
	strbuf_add(svg, STR("</g>\n"));
}

/* Boxes are drawn on threads, a batch each, and written in order. */
struct batches {
	const struct canvas *canvas;
	const struct call_stats *stats;
	size_t first_box;
	struct strbuf results[BATCHES];
};

static void draw_batch(void *context, size_t index)
{
	struct batches *batches = context;
	const struct flame_graph *graph = batches->canvas->graph;
	/* A copy shares no cache line with the other threads' buffers. */
	struct strbuf svg = batches->results[index];
	SCOPED(strbuf_deinit) struct strbuf tooltip = {0};
	size_t first = batches->first_box + index * BATCH_BOXES;
	svg.len = 0;
	for (size_t i = first; i < MIN(first + BATCH_BOXES, graph->boxes.len); i++, tooltip.len = 0) {
		const struct box *box = &graph->boxes.data[i];
		strbuf_add(&tooltip, box->name);
		caption_add_figures(&tooltip, graph, box, batches->stats ? &batches->stats[i] : NULL);
		add_box(&svg, batches->canvas, box, strbuf_str(&tooltip));
	}
	batches->results[index] = svg;
}

void boxes_write(const struct canvas *canvas, FILE *out)
{
	const struct flame_graph *graph = canvas->graph;
	const struct flame_options *options = graph->options;
	fprintf(out, "<g id=\"frames\" class=\"%s%s\"", options->icicle ? "icicle" : "flame",
		graph->before ? " differential" : "");
	fprintf(out, " font-size=\"%" PRIu64 "\" data-character-width=\"%.3f\">\n", options->font_size,
		CHARACTER_WIDTH * (double)options->font_size);
	AUTO(free) struct call_stats *stats = caption_call_stats(graph);
	struct batches batches = {.canvas = canvas, .stats = stats};
	while (batches.first_box < graph->boxes.len) {
		size_t count = MIN(BATCHES, howmany(graph->boxes.len - batches.first_box, BATCH_BOXES));
		parallel_for(count, draw_batch, &batches);
		for (size_t i = 0; i < count; i++)
			fwrite(batches.results[i].data, 1, batches.results[i].len, out);
		batches.first_box += count * BATCH_BOXES;
	}
	for (size_t i = 0; i < BATCHES; i++)
		strbuf_deinit(&batches.results[i]);
	fputs("</g>\n", out);
}
