#include "render/svg/boxes.h"

#include <inttypes.h>
#include <math.h>

#include "base/text.h"
#include "render/name_fit.h"
#include "render/svg/captions.h"
#include "render/svg/looks.h"

enum { TOOLTIP_COLUMNS = 300 };
/* How far the baseline lies below the middle, in em. */
#define BASELINE_DROP 0.35

static void add_pixels(struct strbuf *svg, struct str before, double pixels)
{
	enum { DECIMALS = 2, SCALE = 100 };
	uint64_t scaled = (uint64_t)llround(pixels * SCALE);
	strbuf_add(svg, before);
	if (scaled % SCALE)
		strbuf_add_fixed(svg, scaled, DECIMALS);
	else
		strbuf_add_u64(svg, scaled / SCALE);
}

/* `text` is for its own use. */
static void add_box(struct strbuf *svg, const struct layout *layout, const struct box *box,
		    const struct call_stats *stats, struct strbuf *text)
{
	const struct flame_graph *graph = layout->graph;
	const struct look *look = box_look(graph, box);
	double x = SIDE_MARGIN + box->start * layout->pixels_per_cost,
	       y = (double)layout->rows.data[box->depth].top;
	double width = box->width * layout->pixels_per_cost, height = (double)graph->options->row_height - 1;
	double font_size = (double)graph->options->font_size;
	double columns = (width - 2 * LABEL_INSET) / (CHARACTER_WIDTH * font_size);
	bool labelled = look->name.len && (columns >= FEWEST_COLUMNS || columns >= (double)look->name.len);

	strbuf_add(svg, STR("<g class=\""));
	look_add_classes(svg, look);
	strbuf_add(svg, labelled ? STR(" labelled\"><title>") : STR("\"><title>"));
	text->len = 0;
	name_add_fitted(text, look->name, TOOLTIP_COLUMNS);
	caption_add_figures(text, graph, box, stats);
	caption_add_origin(text, look);
	text_add_xml(svg, strbuf_str(text));
	add_pixels(svg, STR("</title><rect x=\""), x);
	add_pixels(svg, STR("\" y=\""), y);
	add_pixels(svg, STR("\" width=\""), width);
	add_pixels(svg, STR("\" height=\""), height);
	strbuf_add(svg, STR("\" fill=\""));
	look_add_fill(svg, graph, look);
	strbuf_add(svg, STR("\"/>"));
	if (labelled) {
		add_pixels(svg, STR("<text x=\""), x + LABEL_INSET);
		add_pixels(svg, STR("\" y=\""), y + round(height / 2 + BASELINE_DROP * font_size));
		strbuf_add(svg, STR("\">"));
		text->len = 0;
		name_add_fitted(text, look->name, (size_t)columns);
		text_add_xml(svg, strbuf_str(text));
		strbuf_add(svg, STR("</text>"));
	}
	strbuf_add(svg, STR("</g>\n"));
}

void boxes_add_drawn(struct strbuf *svg, const struct layout *layout, const struct call_stats *stats)
{
	const struct flame_graph *graph = layout->graph;
	const struct flame_options *options = graph->options;
	strbuf_printf(svg, "<g id=\"frames\" class=\"%s%s\"", options->icicle ? "icicle" : "flame",
		      graph->comparison ? " differential" : "");
	strbuf_printf(svg, " font-size=\"%" PRIu64 "\" data-row-height=\"%" PRIu64 "\">\n",
		      options->font_size, options->row_height);
	SCOPED(strbuf_deinit) struct strbuf text = {0};
	vec_foreach (index, &layout->drawn)
		add_box(svg, layout, &graph->boxes.data[*index], stats ? &stats[*index] : NULL, &text);
	strbuf_add(svg, STR("</g>\n"));
}
