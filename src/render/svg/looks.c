#include "render/svg/looks.h"

bool look_is_truncation(const struct look *look)
{
	return look->kind == FRAME_MARKER && str_equal(look->name, STR(TRUNCATED_NAME));
}

void svg_add_colour(struct strbuf *svg, uint32_t colour)
{
	char bytes[] = {(char)(colour >> 16), (char)(colour >> 8), (char)colour};
	strbuf_add_char(svg, '#');
	strbuf_add_hex(svg, (struct str){bytes, sizeof bytes});
}

void look_add_fill(struct strbuf *svg, const struct flame_graph *graph, const struct look *look)
{
	if (look_is_truncation(look))
		strbuf_add(svg, STR("url(#hatch)"));
	else if (graph->comparison)
		svg_add_colour(svg, change_colour(look->change_step));
	else
		svg_add_colour(svg, palette_colour(graph->options->palette, look->name, look->module,
						   look->kind, look->inlined));
}

uint32_t look_outline_colour(const struct flame_graph *graph, const struct look *look)
{
	return graph->comparison ? change_colour(look->change_step) : graph->kind_colours[look->kind];
}

void look_add_classes(struct strbuf *svg, const struct look *look)
{
	static const char *const kinds[FRAME_KIND_COUNT] = {[FRAME_KERNEL] = " kernel",
							    [FRAME_JIT] = " jit",
							    [FRAME_MARKER] = " marker",
							    [FRAME_SCRIPT] = " script"};
	strbuf_add(svg, STR("frame"));
	strbuf_add(svg, str_from(kinds[look->kind]));
	strbuf_add(svg, look->inlined ? STR(" inlined") : STR(""));
	strbuf_add(svg, look->is_negative ? STR(" negative") : STR(""));
}
