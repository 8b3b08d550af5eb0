/*
 * Where the boxes lie in the plain image, and which of them have elements of their own.
 *
 * A graph that is too deep for the image keeps every row, but only those in which most happens have their
 * full height: where cost is spent, or splits. The others are squeezed, and drawn as an outline.
 */
#pragma once

#include "render/svg/graph/graph.h"

enum { HEADER_HEIGHT = 74, FOOTER_HEIGHT = 34, LABEL_INSET = 3, FEWEST_COLUMNS = 3 };
/* The advance of the usual monospace fonts, in em. */
#define CHARACTER_WIDTH 0.602

struct row {
	uint64_t top, height; /* a squeezed row may have no height at all */
	bool is_squeezed;
};

struct layout {
	const struct flame_graph *graph;
	double pixels_per_cost;
	VEC(struct row) rows; /* by depth; deeper ones have nothing wide enough to see */
	size_t squeezed_rows;
	uint64_t bottom;
	id_vec drawn; /* the boxes that have elements, in order */
};

void layout_init(struct layout *layout, const struct flame_graph *graph);
void layout_deinit(struct layout *layout);
