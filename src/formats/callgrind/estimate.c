/*
 * From a call graph to likely stacks. The assumption is gprof's: a function behaves alike whoever calls it.
 *
 * Functions are visited callers first, ignoring the calls that close a cycle. Each has a list of paths that
 * lead to it, and hands them on through its calls in proportion to their weights. The number of paths can
 * be exponential, so a path that falls below a threshold gives its weight to the heaviest of the same call.
 */
#include <math.h>
#include <sys/param.h>

#include "formats/callgrind/graph.h"

struct path {
	uint32_t callers; /* the stack before the function's own frame */
	double weight;
};

typedef VEC(struct path) path_vec;

struct estimate {
	const struct graph *graph;
	struct builder *builder;
	uint32_t metric;
	double threshold;
	id_vec order; /* of the nodes, callees first */
	path_vec *paths;
};

static double magnitude(cost_t cost)
{
	return (double)cost_abs(cost);
}

static int compare_calls(const void *left, const void *right, void *context)
{
	(void)context;
	const struct graph_call *a = left, *b = right;
	if (a->caller != b->caller)
		return COMPARE(a->caller, b->caller);
	return a->cost != b->cost ? COMPARE(b->cost, a->cost) : COMPARE(a->callee, b->callee);
}

static int compare_places(const void *left, const void *right, void *context)
{
	(void)context;
	const struct graph_place *a = left, *b = right;
	return COMPARE(id_pair(a->node, a->frame), id_pair(b->node, b->frame));
}

static int compare_paths(const void *left, const void *right, void *context)
{
	(void)context;
	const struct path *a = left, *b = right;
	return a->weight != b->weight ? COMPARE(b->weight, a->weight) : COMPARE(a->callers, b->callers);
}

/* Where walks should start: at what nobody calls, and then at the heaviest. */
static int compare_starts(const void *left, const void *right, void *context)
{
	const struct graph *graph = context;
	uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
	const struct graph_node *first = &graph->nodes.data[a], *second = &graph->nodes.data[b];
	bool first_is_root = !first->is_called || first->from_root;
	if (first_is_root != (!second->is_called || second->from_root))
		return first_is_root ? -1 : 1;
	int by_total = COMPARE(graph_node_total(graph, second), graph_node_total(graph, first));
	return by_total ? by_total : COMPARE(a, b);
}

static size_t first_call(const struct graph *graph, uint32_t node)
{
	return PARTITION_POINT(i, graph->calls.len, graph->calls.data[i].caller < node);
}

/* A call without cost carries no path, and must not decide where a cycle is opened. */
static bool carries_cost(const struct graph *graph, size_t call, uint32_t caller)
{
	return call < graph->calls.len && graph->calls.data[call].caller == caller &&
	       graph->calls.data[call].cost > 0;
}

/* Depth first, along the heaviest calls first. */
static void order_nodes(struct estimate *estimate)
{
	const struct graph *graph = estimate->graph;
	AUTO_VEC id_vec starts = {0}, walk = {0}, next_call = {0};
	for (uint32_t i = 0; i < graph->nodes.len; i++)
		vec_push(&starts, i);
	vec_sort(&starts, compare_starts, (void *)graph);
	vec_resize(&next_call, graph->nodes.len, 0xff);
	vec_foreach (start, &starts) {
		for (uint32_t found = *start; found != NO_ID || walk.len;) {
			if (found != NO_ID && next_call.data[found] == NO_ID) {
				next_call.data[found] = (uint32_t)first_call(graph, found);
				vec_push(&walk, found);
			}
			found = NO_ID;
			if (!walk.len)
				break;
			uint32_t *call = &next_call.data[vec_last(&walk)];
			if (carries_cost(graph, *call, vec_last(&walk)))
				found = graph->calls.data[(*call)++].callee;
			else
				vec_push(&estimate->order, vec_pop(&walk));
		}
	}
}

/* Adds the path of an outermost function, and leaves weights that add up to 1, the largest first. */
static void complete_paths(struct estimate *estimate, uint32_t node)
{
	path_vec *paths = &estimate->paths[node];
	cost_t from_root = estimate->graph->nodes.data[node].from_root;
	if (!paths->len || from_root)
		vec_push(paths, (struct path){EMPTY_STACK, fmax(magnitude(from_root), 1)});
	double sum = 0;
	vec_foreach (path, paths)
		sum += path->weight;
	vec_foreach (path, paths)
		path->weight /= sum;
	vec_sort(paths, compare_paths, NULL);
}

static void hand_on(struct estimate *estimate, const struct graph_call *call)
{
	const path_vec *from = &estimate->paths[call->caller];
	path_vec *to = &estimate->paths[call->callee];
	uint32_t frame = estimate->graph->nodes.data[call->caller].frame;
	double cost = magnitude(call->cost), unplaced = cost;
	size_t heaviest = to->len;
	for (size_t i = 0; i < from->len && (!i || from->data[i].weight * cost >= estimate->threshold); i++) {
		struct path path = {builder_stack(estimate->builder, from->data[i].callers, frame),
				    from->data[i].weight * cost};
		unplaced -= path.weight;
		vec_push(to, path);
	}
	to->data[heaviest].weight += fmax(unplaced, 0);
}

static void add_sample(struct estimate *estimate, uint32_t callers, uint32_t frame, cost_t cost)
{
	struct sample sample = sample_untimed(
		estimate->metric, builder_stack(estimate->builder, callers, frame), (int64_t)cost);
	sample.count = 0;
	builder_add_sample(estimate->builder, sample);
}

/* Fills one path after another from one line after another, so there are few more samples than of either. */
static void spread_own_cost(struct estimate *estimate, uint32_t node)
{
	const struct graph *graph = estimate->graph;
	const path_vec *paths = &estimate->paths[node];
	double self = magnitude(graph->nodes.data[node].self), filled = 0;
	size_t path = 0;
	cost_t placed = 0;
	for (size_t i = PARTITION_POINT(at, graph->places.len, graph->places.data[at].node < node);
	     i < graph->places.len && graph->places.data[i].node == node; i++) {
		for (cost_t left = graph->places.data[i].cost; left;) {
			cost_t room = (cost_t)round((filled + paths->data[path].weight) * self) - placed;
			cost_t piece = path + 1 == paths->len || left < 0 ? left : MIN(left, MAX(room, 0));
			if (piece)
				add_sample(estimate, paths->data[path].callers, graph->places.data[i].frame,
					   piece);
			placed += piece;
			left -= piece;
			if (left)
				filled += paths->data[path++].weight;
		}
	}
}

void graph_add_estimates(struct graph *graph, struct builder *builder, uint32_t metric, size_t budget)
{
	vec_sort(&graph->calls, compare_calls, NULL);
	vec_sort(&graph->places, compare_places, NULL);
	AUTO(free) path_vec *paths = xcalloc(graph->nodes.len, sizeof *paths);
	AUTO(free) bool *is_done = xcalloc(graph->nodes.len, sizeof *is_done);
	struct estimate estimate = {.graph = graph, .builder = builder, .metric = metric, .paths = paths};
	vec_foreach (call, &graph->calls)
		estimate.threshold += magnitude(call->cost) / (double)budget;
	estimate.threshold = fmax(estimate.threshold, 1);

	order_nodes(&estimate);
	while (estimate.order.len) {
		uint32_t node = vec_pop(&estimate.order);
		is_done[node] = true;
		complete_paths(&estimate, node);
		spread_own_cost(&estimate, node);
		for (size_t i = first_call(graph, node); carries_cost(graph, i, node); i++)
			if (!is_done[graph->calls.data[i].callee])
				hand_on(&estimate, &graph->calls.data[i]);
		vec_deinit(&paths[node]);
	}
	vec_deinit(&estimate.order);
}
