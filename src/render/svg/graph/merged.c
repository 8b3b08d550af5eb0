/* The usual flame graph, and the inverted one: equal stacks are merged. */
#include <math.h>

#include "render/svg/graph/graph.h"

/* A callers tree can be quadratic in size, so it grows from the widest nodes on, while there is room. */
static void expand_callers(struct flame_graph *graph)
{
	struct call_tree *tree = graph->tree;
	flame_graph_set_width(graph, (double)cost_abs(graph->view->total));
	double least = fmax(graph->least_width, flame_graph_visible_width(graph));
	call_tree_expand_above(tree, (cost_t)least);
	while (least >= 1 && least > graph->least_width) {
		least = fmax(least / 4, graph->least_width);
		for (uint32_t id = 0; id < tree->nodes.len && tree->nodes.len < flame_graph_capacity(graph);
		     id++)
			if (cost_abs(tree->nodes.data[id].total) >= (cost_t)least)
				call_tree_expand(tree, id);
	}
	vec_foreach (node, &tree->nodes)
		graph->is_pruned |= !node->expanded;
}

/* The caller frees them. */
static double *find_widths(const struct call_tree *tree)
{
	double *widths = xcalloc(tree->nodes.len, sizeof *widths);
	for (size_t id = tree->nodes.len; id--;) {
		const struct call_node *node = &tree->nodes.data[id];
		widths[id] += (double)cost_abs(node->expanded ? node->self : node->total);
		if (id != ROOT_NODE)
			widths[node->parent] += widths[id];
	}
	return widths;
}

void flame_graph_merge(struct flame_graph *graph)
{
	const struct flame_options *options = graph->options;
	enum thread_roots threads = options->thread_names ? THREADS_BY_NAME : THREADS_MERGED;
	const struct call_tree *tree = graph->tree = call_tree_create(
		graph->view,
		(struct tree_options){.direction = options->inverted ? TREE_CALLERS : TREE_CALLEES,
				      .threads = graph->view->options.per_thread ? THREADS_APART : threads,
				      .by_name = options->order == ORDER_NAME});
	if (options->inverted)
		expand_callers(graph);
	AUTO(free) double *widths = find_widths(tree);
	flame_graph_set_width(graph, widths[ROOT_NODE]);
	vec_reserve(&graph->boxes, tree->nodes.len);
	AUTO_VEC id_vec pending = {0};
	for (vec_push(&pending, ROOT_NODE); pending.len;) {
		uint32_t id = vec_pop(&pending);
		const struct call_node *node = &tree->nodes.data[id];
		flame_graph_append(graph,
				   (struct box){.self = node->self,
						.total = node->total,
						.width = widths[id],
						.depth = node->depth,
						.node = id,
						.look = flame_graph_node_look(graph, id, node->total < 0)});
		for (uint32_t child = node->child_count; child--;)
			vec_push(&pending, call_tree_child(tree, id, child));
	}
	flame_graph_trim(graph);
}
