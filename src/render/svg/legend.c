#include "render/svg/legend.h"

#include <inttypes.h>

#include "render/svg/looks.h"

enum { SWATCH = 12, GAP = 6, LETTER_WIDTH = 7, STEP_WIDTH = 56 };

/* The name of what sets a box apart; NULL if nothing does. */
static const char *distinction(const struct look *look)
{
	static const char *const kinds[FRAME_KIND_COUNT] = {
		[FRAME_KERNEL] = "kernel", [FRAME_JIT] = "JIT", [FRAME_SCRIPT] = "script"};
	if (look_is_truncation(look))
		return "outer frames missing";
	return look->is_negative ? "negative" : look->inlined ? "inlined" : kinds[look->kind];
}

/* Each entry has the colour of the first box that it describes. Gives where they end. */
static size_t add_distinctions(struct strbuf *svg, const struct flame_graph *graph)
{
	SCOPED(strset_deinit) struct strset labels = {0};
	size_t x = SIDE_MARGIN;
	vec_foreach (look, &graph->looks) {
		struct str label = str_from(distinction(look));
		if (!label.len || strset_find(&labels, label) != NO_ID)
			continue;
		strset_add(&labels, label);
		strbuf_add(svg, look->is_negative ? STR("<g class=\"negative\">") : STR("<g>"));
		strbuf_printf(svg, "<rect x=\"%zu\" width=\"%d\" height=\"%d\" fill=\"", x, SWATCH, SWATCH);
		look_add_fill(svg, graph, look);
		strbuf_printf(svg, "\"/><text x=\"%zu\" y=\"10\">%s</text></g>\n", x + SWATCH + GAP,
			      label.ptr);
		x += SWATCH + 3 * GAP + label.len * LETTER_WIDTH;
	}
	return x;
}

static void add_step_label(struct strbuf *svg, int step)
{
	unsigned percent = step ? change_step_percents[abs(step) - 1] : 0;
	if (!step)
		strbuf_add(svg, STR("noise"));
	else if (!percent)
		strbuf_add(svg, step > 0 ? STR("&gt; 0") : STR("&lt; 0"));
	else
		strbuf_printf(svg, "%s%u%%", step > 0 ? "≥ +" : "≤ −", percent);
}

static size_t add_change_scale(struct strbuf *svg, const struct comparison *comparison)
{
	size_t x = SIDE_MARGIN;
	for (int step = -CHANGE_STEPS; step <= CHANGE_STEPS; step++, x += STEP_WIDTH) {
		strbuf_printf(svg,
			      "<g class=\"step\"><rect x=\"%zu\" y=\"-2\" width=\"%d\" height=\"16\" fill=\"",
			      x, STEP_WIDTH - 1);
		svg_add_colour(svg, change_colour(step));
		strbuf_printf(svg, "\"/><text x=\"%zu\" y=\"10\">", x + STEP_WIDTH / 2);
		add_step_label(svg, step);
		strbuf_add(svg, STR("</text></g>\n"));
	}
	AUTO(free)
	char *text = xasprintf("of the box's own %s before; it is as wide as the larger of the two",
			       comparison->normalize ? "share" : "total");
	strbuf_printf(svg, "<text x=\"%zu\" y=\"10\">%s</text>\n", x + GAP, text);
	return x + strlen(text) * (LETTER_WIDTH - 1);
}

void legend_add(struct strbuf *svg, const struct layout *layout)
{
	enum { NOTE_WIDTH = 240 };
	const struct flame_graph *graph = layout->graph;
	strbuf_printf(svg, "<g id=\"legend\" transform=\"translate(0 %" PRIu64 ")\">\n",
		      layout->bottom + SWATCH);
	size_t end =
		graph->comparison ? add_change_scale(svg, graph->comparison) : add_distinctions(svg, graph);
	if (layout->squeezed_rows)
		strbuf_printf(svg,
			      "<text id=\"squeezed\" x=\"%zu\" y=\"10\">%zu of %zu rows are squeezed to "
			      "fit</text>\n",
			      MAX(end + NOTE_WIDTH, (size_t)graph->options->width - SIDE_MARGIN),
			      layout->squeezed_rows, layout->rows.len);
	strbuf_add(svg, STR("</g>\n"));
}
