/* The boxes that are too narrow or too flat for elements of their own, as runs of pixels of one colour. */
#include <inttypes.h>
#include <math.h>

#include "render/svg/boxes.h"
#include "render/svg/looks.h"

struct run_of_pixels {
	uint32_t depth, colour;
	uint32_t left, right;
};

typedef VEC(struct run_of_pixels) run_vec;

/* Boxes come from left to right within a row. `last_runs` has each row's latest, or NO_ID. */
static void paint_box(const struct layout *layout, const struct box *box, run_vec *runs, uint32_t *last_runs)
{
	const struct look *look = box_look(layout->graph, box);
	uint32_t left = (uint32_t)lround(box->start * layout->pixels_per_cost);
	uint32_t right = (uint32_t)lround((box->start + box->width) * layout->pixels_per_cost);
	/* However narrow, a change is news. */
	right += left == right && look->change_step;
	struct run_of_pixels *last =
		last_runs[box->depth] == NO_ID ? NULL : &runs->data[last_runs[box->depth]];
	left = last ? MAX(left, last->right) : left;
	if (left >= right)
		return;
	uint32_t colour = look_outline_colour(layout->graph, look);
	if (last && last->right == left && last->colour == colour)
		last->right = right;
	else
		last_runs[box->depth] =
			(uint32_t)vec_push(runs, (struct run_of_pixels){box->depth, colour, left, right});
}

static int compare_runs(const void *left, const void *right, void *context)
{
	(void)context;
	const struct run_of_pixels *a = left, *b = right;
	int order = COMPARE(id_pair(a->depth, a->colour), id_pair(b->depth, b->colour));
	return order ? order : COMPARE(a->left, b->left);
}

static void open_path(struct strbuf *svg, const struct row *row, uint32_t colour)
{
	double height = (double)row->height - (row->height > 3 ? 1 : 0);
	strbuf_add(svg, STR("<path stroke=\""));
	svg_add_colour(svg, colour);
	strbuf_printf(svg, "\" stroke-width=\"%.0f\" d=\"M%d %.1f", height, SIDE_MARGIN,
		      (double)row->top + height / 2);
}

/* In a flame chart, a line rises wherever one thread ends and the next begins. */
static void add_thread_borders(struct strbuf *svg, const struct layout *layout)
{
	enum { LEAST_PIXELS = 4 };
	const struct flame_graph *graph = layout->graph;
	if (graph->options->order != ORDER_TIME || !graph->tree->has_thread_nodes)
		return;
	strbuf_add(svg, STR("<path id=\"borders\" d=\"M0 0"));
	vec_foreach (box, &graph->boxes)
		if (box->depth == 1 && box->start > 0 && box->width * layout->pixels_per_cost >= LEAST_PIXELS)
			strbuf_printf(svg, "M%.1f %" PRIu64 "V%" PRIu64,
				      SIDE_MARGIN + box->start * layout->pixels_per_cost,
				      vec_last(&layout->rows).top, layout->rows.data[0].top);
	strbuf_add(svg, STR("\"/>\n"));
}

void boxes_add_outline(struct strbuf *svg, const struct layout *layout)
{
	AUTO_VEC run_vec runs = {0};
	AUTO_VEC id_vec last_runs = {0};
	vec_resize(&last_runs, layout->rows.len, 0xff);
	for (size_t i = 0, next_drawn = 0; i < layout->graph->boxes.len; i++) {
		const struct box *box = &layout->graph->boxes.data[i];
		if (next_drawn < layout->drawn.len && layout->drawn.data[next_drawn] == i)
			next_drawn++;
		else if (box->depth < layout->rows.len && layout->rows.data[box->depth].height)
			paint_box(layout, box, &runs, last_runs.data);
	}
	vec_sort(&runs, compare_runs, NULL);
	strbuf_add(svg, STR("<g id=\"outline\">"));
	add_thread_borders(svg, layout);
	for (size_t i = 0; i < runs.len;) {
		struct run_of_pixels first = runs.data[i];
		open_path(svg, &layout->rows.data[first.depth], first.colour);
		for (uint32_t at = 0;
		     i < runs.len && runs.data[i].depth == first.depth && runs.data[i].colour == first.colour;
		     at = runs.data[i++].right) {
			strbuf_add_char(svg, 'm');
			strbuf_add_u64(svg, runs.data[i].left - at);
			strbuf_add(svg, STR(" 0h"));
			strbuf_add_u64(svg, runs.data[i].right - runs.data[i].left);
		}
		strbuf_add(svg, STR("\"/>\n"));
	}
	strbuf_add(svg, STR("</g>\n"));
}
