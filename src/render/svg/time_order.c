/* The flame chart: each thread's stacks in the order of time, merged only with their neighbours. */
#include "analysis/view/timeline.h"
#include "render/svg/graph.h"

struct chart {
	struct flame_graph *graph;
	VEC(struct box) open; /* by depth; until it closes, a box's total is minus the sum before it */
	id_vec path;
	double position;
	cost_t sum;
};

static void open_box(struct chart *chart, uint32_t node)
{
	struct box box = flame_graph_box(chart->graph, node);
	box.start = chart->position;
	box.self = 0;
	box.total = -chart->sum;
	vec_push(&chart->open, box);
}

static void close_boxes(struct chart *chart, size_t kept)
{
	while (chart->open.len > kept) {
		struct box box = vec_pop(&chart->open);
		box.width = chart->position - box.start;
		box.total += chart->sum;
		flame_graph_add(chart->graph, box);
	}
}

static bool is_open(const struct chart *chart, uint32_t node)
{
	uint32_t depth = chart->graph->tree->nodes.data[node].depth;
	return depth < chart->open.len && chart->open.data[depth].node == node;
}

static void append_span(struct chart *chart, uint32_t node, int64_t cost)
{
	const struct call_node *nodes = chart->graph->tree->nodes.data;
	for (; !is_open(chart, node); node = nodes[node].parent)
		vec_push(&chart->path, node);
	close_boxes(chart, nodes[node].depth + 1);
	while (chart->path.len)
		open_box(chart, vec_pop(&chart->path));
	vec_last(&chart->open).self += cost;
	chart->sum += cost;
	chart->position += (double)cost_abs(cost);
}

void flame_graph_order_by_time(struct flame_graph *graph)
{
	graph->tree = flame_tree_create(graph->view, graph->options);
	SCOPED(timeline_deinit) struct timeline timeline;
	timeline_init(&timeline, graph->view);
	double width = 0;
	vec_foreach (track, &timeline.tracks)
		vec_foreach (moment, &track->moments)
			width += (double)cost_abs(moment->weight);
	flame_graph_set_width(graph, width);

	struct chart chart = {.graph = graph};
	open_box(&chart, ROOT_NODE);
	vec_foreach (track, &timeline.tracks) {
		vec_foreach (moment, &track->moments) {
			uint32_t node = moment->weight
						? call_tree_find(graph->tree, track->thread, moment->stack)
						: NO_ID;
			if (node != NO_ID)
				append_span(&chart, node, moment->weight);
		}
	}
	close_boxes(&chart, 0);
	vec_deinit(&chart.open);
	vec_deinit(&chart.path);
}
