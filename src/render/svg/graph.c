#include "render/svg/graph.h"

void flame_graph_deinit(struct flame_graph *graph)
{
	call_tree_destroy(graph->tree);
	vec_deinit(&graph->boxes);
	strset_deinit(&graph->omitted);
	strset_deinit(&graph->names);
}

static double least_share(const struct flame_options *options)
{
	return options->min_width / ((double)options->width - 2 * SIDE_MARGIN);
}

struct call_tree *flame_tree_create(const struct view *view, const struct flame_options *options)
{
	enum thread_roots threads = options->thread_names ? THREADS_BY_NAME : THREADS_MERGED;
	struct call_tree *tree = call_tree_create(
		view, (struct tree_options){.direction = options->inverted ? TREE_CALLERS : TREE_CALLEES,
					    .threads = view->options.per_thread ? THREADS_APART : threads});
	if (options->inverted)
		call_tree_expand_above(tree, (cost_t)((double)cost_abs(view->total) * least_share(options)));
	return tree;
}

void flame_graph_set_width(struct flame_graph *graph, double width)
{
	graph->width = width;
	graph->least_width = width * least_share(graph->options);
}

uint32_t flame_graph_add(struct flame_graph *graph, struct box box)
{
	if (box.width <= 0)
		return NO_ID;
	if (box.width >= graph->least_width)
		return (uint32_t)vec_push(&graph->boxes, box);
	strset_add(&graph->omitted, box.name);
	return NO_ID;
}

struct box flame_graph_box(const struct flame_graph *graph, uint32_t id)
{
	const struct call_node *node = &graph->tree->nodes.data[id];
	return (struct box){.name = call_tree_name(graph->tree, id),
			    .self = node->self,
			    .total = node->total,
			    .parent = NO_ID,
			    .depth = node->depth,
			    .node = id,
			    .kind = node->kind,
			    .inlined = node->inlined};
}

static int compare_siblings(const void *left, const void *right, void *context)
{
	const struct flame_graph *graph = context;
	uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
	const struct box *boxes = graph->boxes.data;
	int order = graph->options->order == ORDER_COST ? COMPARE(boxes[b].width, boxes[a].width) : 0;
	if (!order)
		order = str_compare(boxes[a].name, boxes[b].name);
	return order ? order : COMPARE(a, b);
}

void flame_graph_arrange(struct flame_graph *graph)
{
	struct box *boxes = graph->boxes.data;
	AUTO_VEC id_vec first_child = {0}, next_sibling = {0}, siblings = {0};
	vec_resize(&first_child, graph->boxes.len, 0xff);
	vec_resize(&next_sibling, graph->boxes.len, 0xff);
	double roots_end = 0;
	for (uint32_t id = 0; id < graph->boxes.len; id++) {
		if (boxes[id].parent == NO_ID) {
			boxes[id].start = roots_end;
			roots_end += boxes[id].width;
			continue;
		}
		next_sibling.data[id] = first_child.data[boxes[id].parent];
		first_child.data[boxes[id].parent] = id;
	}
	for (uint32_t id = 0; id < graph->boxes.len; id++, siblings.len = 0) {
		for (uint32_t child = first_child.data[id]; child != NO_ID; child = next_sibling.data[child])
			vec_push(&siblings, child);
		vec_sort(&siblings, compare_siblings, graph);
		double start = boxes[id].start;
		vec_foreach (child, &siblings) {
			boxes[*child].start = start;
			start += boxes[*child].width;
		}
	}
}

void flame_graph_merge(struct flame_graph *graph)
{
	const struct call_tree *tree = graph->tree = flame_tree_create(graph->view, graph->options);
	AUTO(free) double *widths = xcalloc(tree->nodes.len, sizeof *widths);
	for (size_t id = tree->nodes.len; id--;) {
		const struct call_node *node = &tree->nodes.data[id];
		widths[id] += (double)cost_abs(node->expanded ? node->self : node->total);
		if (id != ROOT_NODE)
			widths[node->parent] += widths[id];
	}
	flame_graph_set_width(graph, widths[ROOT_NODE]);
	AUTO(free) uint32_t *box_of_node = xcalloc(tree->nodes.len, sizeof *box_of_node);
	for (uint32_t id = 0; id < tree->nodes.len; id++) {
		struct box box = flame_graph_box(graph, id);
		box.width = widths[id];
		if (id != ROOT_NODE)
			box.parent = box_of_node[tree->nodes.data[id].parent];
		box_of_node[id] = flame_graph_add(graph, box);
	}
	flame_graph_arrange(graph);
}
