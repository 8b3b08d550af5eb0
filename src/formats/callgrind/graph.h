/* The call graph of one event, as a callgrind file states it. */
#pragma once

#include "base/map.h"
#include "profile/building/builder.h"

struct graph_node {
	uint32_t frame; /* the function without a line */
	cost_t self;
	cost_t incoming, outgoing; /* neither counts calls to itself */
	cost_t from_root;	   /* the part of `incoming` that has no real caller */
	uint64_t calls;
	bool is_called;
};

/* A function's own cost on one line. */
struct graph_place {
	uint32_t node, frame;
	cost_t cost;
};

struct graph_call {
	uint32_t caller, callee; /* nodes */
	cost_t cost;
	uint64_t count;
};

/* Zero-initialized is empty. */
struct graph {
	VEC(struct graph_node) nodes;
	VEC(struct graph_place) places;
	VEC(struct graph_call) calls;
	struct map node_index, place_index, call_index;
	cost_t total;
};

void graph_deinit(struct graph *graph);
/* A function is named by its frame without a line. */
void graph_add_cost(struct graph *graph, uint32_t function, uint32_t frame, cost_t cost);
/* `caller` is NO_ID for a root that the file's writer invented. */
void graph_add_call(struct graph *graph, uint32_t caller, uint32_t callee, cost_t cost, uint64_t count);

/* As callgrind_annotate has it, but never above the whole. */
cost_t graph_node_total(const struct graph *graph, const struct graph_node *node);

/* Adds the totals and calls to the profile's edges. */
struct error *graph_add_edges(const struct graph *graph, struct builder *builder, uint32_t metric);
/* Adds samples that have the exact cost of each line, on stacks that are estimates: at most about `budget`
 * of them, beyond one for each call and line. It reorders `places` and `calls`, so nothing can be added
 * afterwards. Needs graph_add_edges() to have succeeded. */
void graph_add_estimates(struct graph *graph, struct builder *builder, uint32_t metric, size_t budget);
