#include "formats/callgrind/graph.h"

#include <sys/param.h>

void graph_deinit(struct graph *graph)
{
	vec_deinit(&graph->nodes);
	vec_deinit(&graph->places);
	vec_deinit(&graph->calls);
	map_deinit(&graph->node_index);
	map_deinit(&graph->place_index);
	map_deinit(&graph->call_index);
}

static uint32_t node_for(struct graph *graph, uint32_t function)
{
	uint32_t node = map_number(&graph->node_index, function);
	if (node == graph->nodes.len)
		vec_push(&graph->nodes, (struct graph_node){.frame = function});
	return node;
}

void graph_add_cost(struct graph *graph, uint32_t function, uint32_t frame, cost_t cost)
{
	uint32_t node = node_for(graph, function), place = map_number(&graph->place_index, frame);
	if (place == graph->places.len)
		vec_push(&graph->places, (struct graph_place){.node = node, .frame = frame});
	graph->places.data[place].cost += cost;
	graph->nodes.data[node].self += cost;
	graph->total += cost;
}

void graph_add_call(struct graph *graph, uint32_t caller, uint32_t callee, cost_t cost, uint64_t count)
{
	uint32_t to = node_for(graph, callee);
	graph->nodes.data[to].calls += count;
	if (caller != callee) {
		graph->nodes.data[to].incoming += cost;
		graph->nodes.data[to].is_called = true;
	}
	if (caller == NO_ID) {
		graph->nodes.data[to].from_root += cost;
		return;
	}
	uint32_t from = node_for(graph, caller), call = map_number(&graph->call_index, id_pair(from, to));
	if (call == graph->calls.len)
		vec_push(&graph->calls, (struct graph_call){.caller = from, .callee = to});
	graph->calls.data[call].cost += cost;
	graph->calls.data[call].count += count;
	if (caller != callee)
		graph->nodes.data[from].outgoing += cost;
}

cost_t graph_node_total(const struct graph *graph, const struct graph_node *node)
{
	cost_t stated = node->is_called ? node->incoming : node->self + node->outgoing;
	return MAX(MIN(stated, graph->total), node->self);
}

static bool fits(cost_t cost)
{
	return cost == (int64_t)cost;
}

struct error *graph_add_edges(const struct graph *graph, struct builder *builder, uint32_t metric)
{
	struct profile *profile = builder->profile;
	const struct frame *frames = profile->frames.data;
	const struct graph_node *nodes = graph->nodes.data;
	bool all_fit = true;
	vec_foreach (place, &graph->places)
		all_fit &= fits(place->cost);
	vec_foreach (node, &graph->nodes) {
		cost_t total = graph_node_total(graph, node);
		all_fit &= fits(total);
		vec_push(&profile->edges,
			 (struct edge){metric, 0, frames[node->frame].function, (int64_t)total, node->calls});
	}
	vec_foreach (call, &graph->calls) {
		all_fit &= fits(call->cost);
		vec_push(&profile->edges, (struct edge){metric, frames[nodes[call->caller].frame].function,
							frames[nodes[call->callee].frame].function,
							(int64_t)call->cost, call->count});
	}
	return all_fit ? NULL : error_new("the costs of one function add up to more than 64 bits hold");
}
