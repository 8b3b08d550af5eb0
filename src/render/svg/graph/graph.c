#include "render/svg/graph/graph.h"

#include <math.h>

void flame_graph_deinit(struct flame_graph *graph)
{
	vec_deinit(&graph->boxes);
	vec_deinit(&graph->looks);
	map_deinit(&graph->look_numbers);
	strset_deinit(&graph->omitted);
	vec_deinit(&graph->next_starts);
	call_tree_destroy(graph->tree);
	vec_deinit(&graph->selves);
	vec_deinit(&graph->totals);
	strset_deinit(&graph->names);
}

static double width_of_pixels(const struct flame_graph *graph, double pixels)
{
	return graph->width * pixels / ((double)graph->options->width - 2 * SIDE_MARGIN);
}

void flame_graph_set_width(struct flame_graph *graph, double width)
{
	graph->width = width;
	graph->least_width = width_of_pixels(graph, graph->options->min_width);
}

uint32_t flame_graph_look(struct flame_graph *graph, uint32_t subject, struct look look)
{
	uint32_t traits = look.kind | look.inlined << 8 | look.is_negative << 9 |
			  (uint32_t)(look.change_step + CHANGE_STEPS) << 10;
	uint32_t number = map_number(&graph->look_numbers, id_pair(subject, traits));
	if (number == graph->looks.len)
		vec_push(&graph->looks, look);
	return number;
}

uint32_t flame_graph_node_look(struct flame_graph *graph, uint32_t id, bool is_negative)
{
	const struct call_node *node = &graph->tree->nodes.data[id];
	const struct view *view = graph->view;
	struct look look = {.name = call_tree_name(graph->tree, id),
			    .kind = node->kind,
			    .inlined = node->inlined,
			    .is_negative = is_negative};
	size_t known = graph->looks.len;
	uint32_t subject = node->symbol == NO_ID ? (uint32_t)view->symbols.len + id : node->symbol;
	uint32_t number = flame_graph_look(graph, subject, look);
	if (number == known && node->symbol != NO_ID)
		graph->looks.data[number].module =
			str_from(profile_module_name(view->profile, view->symbols.data[node->symbol].module));
	return number;
}

bool flame_graph_admits(struct flame_graph *graph, const struct box *box)
{
	if (box->width > 0 && box->width < graph->least_width)
		strset_add(&graph->omitted, box_look(graph, box)->name);
	return box->width > 0 && box->width >= graph->least_width;
}

void flame_graph_append(struct flame_graph *graph, struct box box)
{
	if (!flame_graph_admits(graph, &box))
		return;
	vec_resize(&graph->next_starts, box.depth + 2, 0);
	double *next = &graph->next_starts.data[box.depth];
	box.start = next[1] = next[0];
	next[0] += box.width;
	vec_push(&graph->boxes, box);
}

size_t flame_graph_capacity(const struct flame_graph *graph)
{
	/* Samples give many boxes the same figures. Those of traced calls all differ, and take more room. */
	return graph->view->is_trace ? 100000 : 1000000;
}

double flame_graph_visible_width(const struct flame_graph *graph)
{
	return width_of_pixels(graph, 0.1);
}

void flame_graph_trim(struct flame_graph *graph)
{
	double visible = flame_graph_visible_width(graph);
	while (graph->boxes.len > flame_graph_capacity(graph) && graph->least_width < visible) {
		double narrowest = INFINITY;
		vec_foreach (box, &graph->boxes)
			narrowest = fmin(narrowest, box->width);
		graph->least_width = fmin(2 * narrowest, visible);
		size_t kept = 0;
		vec_foreach (box, &graph->boxes)
			if (flame_graph_admits(graph, box))
				graph->boxes.data[kept++] = *box;
		graph->boxes.len = kept;
	}
}
