/*
 * A flame graph before it is drawn: its boxes, in units of cost.
 *
 * A box is as wide as the magnitudes of the self costs in and above it, so negative costs take room like
 * positive ones, and never make a callee wider than its caller.
 */
#pragma once

#include "analysis/diff/comparison.h"
#include "analysis/trees/call_tree.h"
#include "render/svg/options.h"

enum { SIDE_MARGIN = 10 }; /* pixels */

/* What many boxes have in common. */
struct look {
	struct str name, module;
	uint8_t kind; /* enum frame_kind */
	bool inlined, is_negative;
	int change_step; /* in a differential graph */
};

struct box {
	cost_t self, total; /* unused in a differential graph */
	double start, width;
	uint32_t depth;
	uint32_t node; /* of the graph's tree, or its call path in a differential graph */
	uint32_t look;
};

struct flame_graph {
	const struct view *view; /* the mean of the runs after, in a differential graph */
	const struct flame_options *options;
	VEC(struct box) boxes; /* each before its callees, and those from left to right */
	VEC(struct look) looks;
	struct map look_numbers;
	uint32_t kind_colours[FRAME_KIND_COUNT]; /* of the palette */
	double width;
	double least_width;	 /* narrower boxes are left out */
	struct strset omitted;	 /* their names */
	bool is_pruned;		 /* some callers were never worked out, so their names are not known either */
	VEC(double) next_starts; /* by depth */

	struct call_tree *tree; /* NULL in a differential graph, which has the rest instead */
	const struct comparison *comparison;
	VEC(struct run_cost) selves, totals; /* for each call path, one for each run */
	struct strset names;
};

void flame_graph_deinit(struct flame_graph *graph);

static inline const struct look *box_look(const struct flame_graph *graph, const struct box *box)
{
	return &graph->looks.data[box->look];
}

/* Each of these fills a graph that has only its view and options, and for the last its comparison. */
void flame_graph_merge(struct flame_graph *graph);
void flame_graph_order_by_time(struct flame_graph *graph);
void flame_graph_compare(struct flame_graph *graph);

/* What those three share. */

/* Sets `width` and `least_width`. */
void flame_graph_set_width(struct flame_graph *graph, double width);
/* `subject` stands for the name and the module. */
uint32_t flame_graph_look(struct flame_graph *graph, uint32_t subject, struct look look);
/* The look of a node of the graph's tree. */
uint32_t flame_graph_node_look(struct flame_graph *graph, uint32_t id, bool is_negative);
/* Whether a box is wide enough. If not, its name is noted as omitted. */
bool flame_graph_admits(struct flame_graph *graph, const struct box *box);
/* Adds it, if it is admitted, right after its last sibling. */
void flame_graph_append(struct flame_graph *graph, struct box box);

/* How many boxes a file can take. */
size_t flame_graph_capacity(const struct flame_graph *graph);
/* The width of a tenth of a pixel. A wider box is never left out to save room. */
double flame_graph_visible_width(const struct flame_graph *graph);
/* Raises `least_width` until the boxes are within the capacity. */
void flame_graph_trim(struct flame_graph *graph);
