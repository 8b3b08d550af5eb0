/*
 * A flame graph before it is drawn: the boxes that are wide enough to see, in units of cost.
 *
 * A box is as wide as the magnitudes of the self costs in and above it, so negative costs take room like
 * positive ones, and never make a callee wider than its caller.
 */
#pragma once

#include "analysis/trees/call_tree.h"
#include "render/svg/flame.h"

enum { SIDE_MARGIN = 10 }; /* pixels */

/* A differential graph has a second root, for the call paths that only the earlier profile has. */
enum graph_part { PART_MAIN, PART_LEADS_TO_VANISHED, PART_VANISHED };

struct box {
	struct str name;
	double start, width;
	cost_t self, total;
	double self_before, total_before; /* in a differential graph, scaled like the other two */
	uint32_t parent;		  /* for arranging: a lower index, or NO_ID for a root */
	uint32_t depth;
	uint32_t node; /* of the graph's tree */
	uint8_t kind;  /* enum frame_kind */
	bool inlined;
	uint8_t part; /* enum graph_part */
};

static inline double box_self_change(const struct box *box)
{
	return (double)box->self - box->self_before;
}

struct flame_graph {
	const struct view *view; /* the later one, in a differential graph */
	const struct flame_options *options;
	struct call_tree *tree; /* NULL in a differential graph */
	VEC(struct box) boxes;
	double width; /* of all the roots */
	double least_width;
	struct strset omitted; /* the names of boxes below `least_width` */
	struct strset names;   /* of a differential graph's boxes */
	const struct view *before;
	bool normalized;
	double scale; /* by which the costs of `before` were multiplied */
};

void flame_graph_deinit(struct flame_graph *graph);

/* Each of these fills a graph that has only its view and options, and for the last `before` and `normalized`.
 */
void flame_graph_merge(struct flame_graph *graph);
void flame_graph_order_by_time(struct flame_graph *graph);
void flame_graph_compare(struct flame_graph *graph);

/* What those three share. */

/* With every node that could be wide enough to draw. */
NEVER_NULL struct call_tree *flame_tree_create(const struct view *view, const struct flame_options *options);
/* Sets `width` and `least_width`. */
void flame_graph_set_width(struct flame_graph *graph, double width);
/* Gives its index, or NO_ID if it is too narrow. */
uint32_t flame_graph_add(struct flame_graph *graph, struct box box);
/* The box for a node of the graph's tree, without its place and width. */
struct box flame_graph_box(const struct flame_graph *graph, uint32_t id);
/* Sets each box's start, so that siblings stand in the order that the options ask for. */
void flame_graph_arrange(struct flame_graph *graph);
