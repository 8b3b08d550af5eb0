#include "analysis/trees/tree_stats.h"

static struct call_stats *callees_stats(const struct call_tree *tree, const uint32_t *group_of_node,
					size_t count)
{
	const struct view *view = tree->view;
	AUTO(free) uint32_t *groups = xcalloc(view->tallies.len, sizeof *groups);
	for (size_t i = 0; i < view->tallies.len; i++) {
		uint32_t node =
			call_tree_find(tree, view->tallies.data[i].thread, view->tallies.data[i].stack);
		groups[i] =
			node == NO_ID || tree->nodes.data[node].symbol == NO_ID ? NO_ID : group_of_node[node];
	}
	return call_stats_by_tally(view, groups, count);
}

/* A tally on its way from the root of a callers tree. */
struct climber {
	uint32_t node;	/* NO_ID once it has left what is wanted */
	uint32_t stack; /* ends in the frame that leads on */
};

/* The wanted nodes by their parent and their symbol, or their thread's label. */
static void index_children(const struct call_tree *tree, const uint32_t *group_of_node, struct map *children)
{
	for (uint32_t i = 1; i < tree->nodes.len; i++) {
		const struct call_node *node = &tree->nodes.data[i];
		uint32_t step = node->symbol == NO_ID ? tree->label_of_thread[node->frame] : node->symbol;
		if (group_of_node[i] != NO_ID)
			*map_slot(children, id_pair(node->parent, step)) = i;
	}
}

static void climb(const struct view *view, const struct map *children, struct climber *climber)
{
	if (climber->node == NO_ID || climber->stack == EMPTY_STACK) {
		climber->node = NO_ID;
		return;
	}
	const struct stack *stack = &view->stacks->data[climber->stack];
	climber->node = map_get(children, id_pair(climber->node, view_frame_symbol(view, stack->frame)));
	climber->stack = stack->parent;
}

static struct call_stats *callers_stats(const struct call_tree *tree, const uint32_t *group_of_node,
					size_t count)
{
	const struct view *view = tree->view;
	SCOPED(map_deinit) struct map children = {0};
	index_children(tree, group_of_node, &children);
	AUTO_VEC VEC(struct climber) climbers = {0};
	vec_foreach (tally, &view->tallies) {
		uint64_t thread = id_pair(ROOT_NODE, tree->label_of_thread[tally->thread]);
		vec_push(&climbers,
			 (struct climber){tree->has_thread_nodes ? map_get(&children, thread) : ROOT_NODE,
					  tally->stack});
	}
	struct call_stats *stats = xcalloc(count, sizeof *stats);
	AUTO(free) uint32_t *groups = xcalloc(climbers.len, sizeof *groups);
	for (unsigned level = 0; level < MOST_CALLER_LEVELS; level++) {
		bool any = false;
		for (size_t i = 0; i < climbers.len; i++) {
			climb(view, &children, &climbers.data[i]);
			groups[i] =
				climbers.data[i].node == NO_ID ? NO_ID : group_of_node[climbers.data[i].node];
			any |= groups[i] != NO_ID;
		}
		if (!any)
			break;
		AUTO(free) struct call_stats *of_level = call_stats_by_tally(view, groups, count);
		for (size_t i = 0; i < count; i++)
			if (of_level[i].calls)
				stats[i] = of_level[i];
	}
	return stats;
}

struct call_stats *tree_stats_create(const struct call_tree *tree, const uint32_t *group_of_node,
				     size_t count)
{
	return (tree->options.direction == TREE_CALLEES ? callees_stats : callers_stats)(tree, group_of_node,
											 count);
}
