/* The flame chart: each thread's stacks in the order of time, merged only with their neighbours. */
#include <math.h>

#include "analysis/view/timeline.h"
#include "render/svg/graph/graph.h"

struct chart {
	struct flame_graph *graph;
	/* Boxes, by depth. Until one closes, it is infinitely wide and its total is minus the sum before it.
	 */
	id_vec open;
	id_vec path;
	double position;
	cost_t sum;
	size_t next_trim;
};

static struct box *open_box_at(const struct chart *chart, size_t depth)
{
	return &chart->graph->boxes.data[chart->open.data[depth]];
}

static void open_box(struct chart *chart, uint32_t node)
{
	struct box box = {.total = -chart->sum,
			  .start = chart->position,
			  .width = INFINITY,
			  .depth = (uint32_t)chart->open.len,
			  .node = node};
	vec_push(&chart->open, (uint32_t)chart->graph->boxes.len);
	vec_push(&chart->graph->boxes, box);
}

static void close_boxes(struct chart *chart, size_t kept)
{
	struct flame_graph *graph = chart->graph;
	while (chart->open.len > kept) {
		uint32_t index = vec_pop(&chart->open);
		struct box *box = &graph->boxes.data[index];
		box->width = chart->position - box->start;
		box->total += chart->sum;
		box->look = flame_graph_node_look(graph, box->node, box->total < 0);
		if (!flame_graph_admits(graph, box))
			graph->boxes.len = index;
	}
}

/* A long trace has far more boxes than are kept, so they are trimmed on the way. */
static void make_room(struct chart *chart)
{
	struct flame_graph *graph = chart->graph;
	flame_graph_trim(graph);
	chart->next_trim = 2 * MAX(graph->boxes.len, flame_graph_capacity(graph));
	chart->open.len = 0;
	for (uint32_t i = 0; i < graph->boxes.len; i++)
		if (isinf(graph->boxes.data[i].width))
			vec_push(&chart->open, i);
}

static bool is_open(const struct chart *chart, uint32_t node)
{
	uint32_t depth = chart->graph->tree->nodes.data[node].depth;
	return depth < chart->open.len && open_box_at(chart, depth)->node == node;
}

static void append_span(struct chart *chart, uint32_t node, int64_t cost)
{
	if (chart->graph->boxes.len > chart->next_trim)
		make_room(chart);
	const struct call_node *nodes = chart->graph->tree->nodes.data;
	for (; !is_open(chart, node); node = nodes[node].parent)
		vec_push(&chart->path, node);
	close_boxes(chart, nodes[node].depth + 1);
	while (chart->path.len)
		open_box(chart, vec_pop(&chart->path));
	open_box_at(chart, chart->open.len - 1)->self += cost;
	chart->sum += cost;
	chart->position += (double)cost_abs(cost);
}

/* Where one thread follows another, each stands on a box of its own. */
static enum thread_roots choose_roots(const struct flame_graph *graph, const struct timeline *timeline)
{
	if (graph->options->thread_names && !graph->view->options.per_thread)
		return THREADS_BY_NAME;
	return graph->view->options.per_thread || timeline->tracks.len > 1 ? THREADS_APART : THREADS_MERGED;
}

void flame_graph_order_by_time(struct flame_graph *graph)
{
	SCOPED(timeline_deinit) struct timeline timeline;
	timeline_init(&timeline, graph->view);
	graph->tree = call_tree_create(graph->view,
				       (struct tree_options){.threads = choose_roots(graph, &timeline)});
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
		close_boxes(&chart, 1);
	}
	close_boxes(&chart, 0);
	flame_graph_trim(graph);
	vec_deinit(&chart.open);
	vec_deinit(&chart.path);
}
