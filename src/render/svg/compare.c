/*
 * The differential graph. Call paths are matched by the names along them, since the two profiles may come
 * from different builds and formats. A second root holds the paths that vanished, with their callers.
 */
#include <math.h>

#include "analysis/diff/diff.h"
#include "render/svg/graph.h"

struct path {
	cost_t self[SIDE_COUNT], total[SIDE_COUNT];
	double width[SIDE_COUNT];
	double vanished_width; /* of this path if it vanished, or else of those above it that did */
	uint32_t depth;
	uint32_t box;
	uint8_t kind;
	bool inlined;
};

struct comparison {
	struct flame_graph *graph;
	struct stacks tree; /* its frames are the graph's names */
	VEC(struct path) paths;
};

static void comparison_deinit(struct comparison *comparison)
{
	stacks_deinit(&comparison->tree);
	vec_deinit(&comparison->paths);
}

static void add_side(struct comparison *comparison, const struct view *view, enum side side)
{
	struct flame_graph *graph = comparison->graph;
	AUTO(call_tree_destroy) struct call_tree *tree = flame_tree_create(view, graph->options);
	AUTO(free) uint32_t *path_of_node = xcalloc(tree->nodes.len, sizeof *path_of_node);
	for (uint32_t id = 0; id < tree->nodes.len; id++) {
		const struct call_node *node = &tree->nodes.data[id];
		if (id != ROOT_NODE)
			path_of_node[id] = stacks_add(&comparison->tree, path_of_node[node->parent],
						      strset_add(&graph->names, call_tree_name(tree, id)));
		vec_resize(&comparison->paths, comparison->tree.len, 0);
		struct path *path = &comparison->paths.data[path_of_node[id]];
		path->self[side] += node->self;
		path->total[side] += node->total;
		path->width[side] += (double)cost_abs(node->self);
		path->depth = node->depth;
		path->kind = node->kind;
		path->inlined = node->inlined;
	}
}

static void sum_widths(struct comparison *comparison)
{
	for (size_t id = comparison->paths.len; id--;) {
		struct path *path = &comparison->paths.data[id];
		if (path->width[AFTER] == 0)
			path->vanished_width = path->width[BEFORE] * fabs(comparison->graph->scale);
		if (id == ROOT_NODE)
			break;
		struct path *caller = &comparison->paths.data[comparison->tree.data[id].parent];
		caller->width[BEFORE] += path->width[BEFORE];
		caller->width[AFTER] += path->width[AFTER];
		caller->vanished_width += path->vanished_width;
	}
}

static void add_boxes(struct comparison *comparison, struct str root_name, bool vanished_part)
{
	struct flame_graph *graph = comparison->graph;
	for (size_t id = 0; id < comparison->paths.len; id++) {
		struct path *path = &comparison->paths.data[id];
		const struct stack *step = &comparison->tree.data[id];
		struct box box = {.name = id == ROOT_NODE ? root_name : graph->names.items.data[step->frame],
				  .width = vanished_part ? path->vanished_width : path->width[AFTER],
				  .self = path->self[AFTER],
				  .total = path->total[AFTER],
				  .self_before = (double)path->self[BEFORE] * graph->scale,
				  .total_before = (double)path->total[BEFORE] * graph->scale,
				  .parent =
					  id == ROOT_NODE ? NO_ID : comparison->paths.data[step->parent].box,
				  .depth = path->depth,
				  .kind = path->kind,
				  .inlined = path->inlined};
		if (vanished_part)
			box.part = path->width[AFTER] == 0 && id != ROOT_NODE ? PART_VANISHED
									      : PART_LEADS_TO_VANISHED;
		path->box = flame_graph_add(graph, box);
	}
}

void flame_graph_compare(struct flame_graph *graph)
{
	const struct view *before = graph->before, *after = graph->view;
	graph->scale = graph->normalized && before->total && after->total
			       ? (double)after->total / (double)before->total
			       : pow(10, (double)after->decimals - before->decimals);
	SCOPED(comparison_deinit) struct comparison comparison = {.graph = graph};
	stacks_init(&comparison.tree);
	add_side(&comparison, before, BEFORE);
	add_side(&comparison, after, AFTER);
	sum_widths(&comparison);
	const struct path *root = &comparison.paths.data[ROOT_NODE];
	flame_graph_set_width(graph, root->width[AFTER] + root->vanished_width);
	add_boxes(&comparison, STR("all"), false);
	/* However small, a function that vanished is news. */
	graph->least_width = fmin(graph->least_width, root->vanished_width / (double)graph->options->width);
	add_boxes(&comparison, STR("vanished"), true);
	flame_graph_arrange(graph);
}
