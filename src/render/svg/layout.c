#include "render/svg/layout.h"

#include <math.h>

/* Of the room for rows, the part that goes to those of full height. */
#define FULL_ROWS_SHARE 0.72
#define LEAST_VISIBLE_PIXELS 0.25
enum { TALLEST_SQUEEZED_ROW = 5, DRAWN_BYTES = 500000, BYTES_OF_A_BOX = 220, LONGEST_NAME = 300 };

static double box_pixels(const struct layout *layout, const struct box *box)
{
	return box->width * layout->pixels_per_cost;
}

static double least_labelled_pixels(const struct layout *layout)
{
	return 2 * LABEL_INSET + FEWEST_COLUMNS * CHARACTER_WIDTH * (double)layout->graph->options->font_size;
}

/* For each row: over its boxes that can be labelled, the width that does not go on into their widest callee.
 * The caller frees them. */
static double *score_rows(const struct layout *layout)
{
	double *scores = xcalloc(layout->rows.len, sizeof *scores);
	AUTO(free) double *widest_callees = xcalloc(layout->rows.len + 1, sizeof *widest_callees);
	double labelled = least_labelled_pixels(layout);
	for (size_t i = layout->graph->boxes.len; i--;) {
		const struct box *box = &layout->graph->boxes.data[i];
		if (box->depth >= layout->rows.len)
			continue;
		double pixels = box_pixels(layout, box), ending = pixels - widest_callees[box->depth + 1];
		/* Wider boxes count for more, and a little even if nothing ends in them. */
		if (pixels >= labelled)
			scores[box->depth] += (ending + pixels / 100) * sqrt(pixels);
		widest_callees[box->depth + 1] = 0;
		widest_callees[box->depth] = fmax(widest_callees[box->depth], pixels);
	}
	scores[0] = INFINITY;
	return scores;
}

static int compare_scores(const void *left, const void *right, void *context)
{
	const double *scores = context;
	uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
	return scores[a] != scores[b] ? COMPARE(scores[b], scores[a]) : COMPARE(a, b);
}

/* Gives the height of each squeezed row. */
static double squeeze_rows(struct layout *layout)
{
	const struct flame_options *options = layout->graph->options;
	double room = (double)(options->max_height - HEADER_HEIGHT - FOOTER_HEIGHT);
	double full = (double)options->row_height, count = (double)layout->rows.len;
	if (count * full <= room || count < 2)
		return 0;
	double thin = fmin(TALLEST_SQUEEZED_ROW, full / 2);
	double kept =
		fmax(floor(fmax(FULL_ROWS_SHARE * room / full, (room - count * thin) / (full - thin))), 1);
	AUTO(free) double *scores = score_rows(layout);
	AUTO_VEC id_vec order = {0};
	for (uint32_t depth = 0; depth < layout->rows.len; depth++)
		vec_push(&order, depth);
	vec_sort(&order, compare_scores, scores);
	for (size_t i = (size_t)kept; i < order.len; i++, layout->squeezed_rows++)
		layout->rows.data[order.data[i]].is_squeezed = true;
	return fmin(thin, fmax(room - kept * full, 0) / (count - kept));
}

static void place_rows(struct layout *layout, double squeezed_height)
{
	const struct flame_options *options = layout->graph->options;
	size_t squeezed = 0;
	layout->bottom = HEADER_HEIGHT;
	for (size_t i = 0; i < layout->rows.len; i++) {
		struct row *row = &layout->rows.data[options->icicle ? i : layout->rows.len - 1 - i];
		squeezed += row->is_squeezed;
		row->top = layout->bottom;
		layout->bottom = HEADER_HEIGHT + (i + 1 - squeezed) * options->row_height +
				 (uint64_t)((double)squeezed * squeezed_height);
		row->height = layout->bottom - row->top;
	}
}

static bool is_in_full_row(const struct layout *layout, const struct box *box)
{
	return box->depth < layout->rows.len && !layout->rows.data[box->depth].is_squeezed;
}

/* The widest boxes, as many as keep the file small, and in any case all that can be labelled. */
static void choose_drawn(struct layout *layout)
{
	enum { STEPS_IN_A_PIXEL = 4, STEPS = 256 };
	const struct flame_graph *graph = layout->graph;
	size_t bytes[STEPS] = {0};
	vec_foreach (box, &graph->boxes)
		if (is_in_full_row(layout, box))
			bytes[(size_t)fmin(box_pixels(layout, box) * STEPS_IN_A_PIXEL, STEPS - 1)] +=
				BYTES_OF_A_BOX + MIN(box_look(graph, box)->name.len, LONGEST_NAME);
	size_t step = STEPS - 1;
	for (size_t sum = bytes[step]; step && sum + bytes[step - 1] <= DRAWN_BYTES;)
		sum += bytes[--step];
	double least = fmin((double)step / STEPS_IN_A_PIXEL, least_labelled_pixels(layout));
	for (uint32_t i = 0; i < graph->boxes.len; i++)
		if (is_in_full_row(layout, &graph->boxes.data[i]) &&
		    box_pixels(layout, &graph->boxes.data[i]) >= least)
			vec_push(&layout->drawn, i);
}

void layout_init(struct layout *layout, const struct flame_graph *graph)
{
	*layout = (struct layout){.graph = graph};
	if (graph->boxes.len)
		layout->pixels_per_cost = ((double)graph->options->width - 2 * SIDE_MARGIN) / graph->width;
	size_t rows = 1;
	vec_foreach (box, &graph->boxes)
		if (box_pixels(layout, box) >= LEAST_VISIBLE_PIXELS)
			rows = MAX(rows, box->depth + (size_t)1);
	vec_resize(&layout->rows, rows, 0);
	place_rows(layout, squeeze_rows(layout));
	choose_drawn(layout);
}

void layout_deinit(struct layout *layout)
{
	vec_deinit(&layout->rows);
	vec_deinit(&layout->drawn);
}
