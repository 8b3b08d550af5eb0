/* Drawing the boxes of a flame graph. flame.js reads them back, so their elements are a contract with it. */
#pragma once

#include "render/svg/graph.h"

enum { HEADER_HEIGHT = 74 }; /* pixels above the first row */

/* How a graph's costs and depths become pixels and colours. */
struct canvas {
	const struct flame_graph *graph;
	uint64_t rows;
	double pixels_per_cost;
	double largest_change; /* of a box's self, in a differential graph */
};

struct canvas canvas_for(const struct flame_graph *graph);

/* The group that holds all the boxes. */
void boxes_write(const struct canvas *canvas, FILE *out);

bool box_is_truncation(const struct box *box);
/* The value of its fill attribute. */
void box_add_fill(struct strbuf *svg, const struct canvas *canvas, const struct box *box);

/* As much of `text` as fits, escaped, and an ellipsis if that is not all. */
void svg_add_fitted(struct strbuf *svg, struct str text, size_t columns);
