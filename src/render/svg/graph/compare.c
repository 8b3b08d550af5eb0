/*
 * The differential graph. Call paths are matched by the names along them, since the runs may come from
 * different builds and formats. Each path's self takes the room of the larger of its two costs, so what
 * shrank or vanished is as easy to see as what grew.
 */
#include <math.h>

#include "render/svg/graph/graph.h"

struct path {
	double width;
	uint32_t depth;
	uint32_t first_callee, next_sibling; /* from right to left; ROOT_NODE for none */
	uint8_t kind;
	bool inlined;
};

struct paths {
	struct flame_graph *graph;
	struct stacks tree; /* its frames are the graph's names */
	VEC(struct path) list;
};

static void paths_deinit(struct paths *paths)
{
	stacks_deinit(&paths->tree);
	vec_deinit(&paths->list);
}

static void add_run(struct paths *paths, size_t run)
{
	struct flame_graph *graph = paths->graph;
	size_t runs = graph->comparison->runs.len;
	const struct view *view = &graph->comparison->runs.data[run].squared;
	AUTO(call_tree_destroy)
	struct call_tree *tree = call_tree_create(
		view, (struct tree_options){.threads = view->options.per_thread ? THREADS_BY_NAME
										: THREADS_MERGED});
	AUTO(free) uint32_t *path_of_node = xcalloc(tree->nodes.len, sizeof *path_of_node);
	for (uint32_t id = 1; id < tree->nodes.len; id++)
		path_of_node[id] = stacks_add(&paths->tree, path_of_node[tree->nodes.data[id].parent],
					      strset_add(&graph->names, call_tree_name(tree, id)));
	vec_resize(&paths->list, paths->tree.len, 0);
	vec_resize(&graph->selves, paths->tree.len * runs, 0);
	vec_resize(&graph->totals, paths->tree.len * runs, 0);
	for (uint32_t id = 0; id < tree->nodes.len; id++) {
		const struct call_node *node = &tree->nodes.data[id];
		size_t at = path_of_node[id] * runs + run;
		graph->selves.data[at].cost += node->self;
		graph->selves.data[at].squares += node->samples;
		graph->totals.data[at].cost += node->total;
		graph->totals.data[at].squares += node->samples;
		if (id != ROOT_NODE)
			graph->selves.data[path_of_node[node->parent] * runs + run].squares -= node->samples;
		paths->list.data[path_of_node[id]] =
			(struct path){.depth = node->depth, .kind = node->kind, .inlined = node->inlined};
	}
}

static void sum_widths(struct paths *paths)
{
	const struct comparison *comparison = paths->graph->comparison;
	for (size_t id = paths->list.len; id--;) {
		struct change self =
			comparison_judge(comparison, &paths->graph->selves.data[id * comparison->runs.len]);
		struct path *path = &paths->list.data[id];
		path->width += fmax(fabs(self.compared[BEFORE]), fabs(self.compared[AFTER]));
		if (id != ROOT_NODE)
			paths->list.data[paths->tree.data[id].parent].width += path->width;
	}
}

static struct str path_name(const struct paths *paths, uint32_t id)
{
	return id == ROOT_NODE ? STR("all") : paths->graph->names.items.data[paths->tree.data[id].frame];
}

static int compare_siblings(const void *left, const void *right, void *context)
{
	const struct paths *paths = context;
	uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
	int order = COMPARE(paths->tree.data[a].parent, paths->tree.data[b].parent);
	return order ? order : str_compare(path_name(paths, a), path_name(paths, b));
}

static void link_callees(struct paths *paths)
{
	AUTO_VEC id_vec order = {0};
	for (uint32_t id = 1; id < paths->list.len; id++)
		vec_push(&order, id);
	vec_sort(&order, compare_siblings, paths);
	vec_foreach (id, &order) {
		struct path *caller = &paths->list.data[paths->tree.data[*id].parent];
		paths->list.data[*id].next_sibling = caller->first_callee;
		caller->first_callee = *id;
	}
}

static void add_box(const struct paths *paths, uint32_t id)
{
	struct flame_graph *graph = paths->graph;
	const struct path *path = &paths->list.data[id];
	struct change total =
		comparison_judge(graph->comparison, &graph->totals.data[id * graph->comparison->runs.len]);
	struct look look = {
		.name = path_name(paths, id),
		.kind = path->kind,
		.inlined = path->inlined,
		.change_step = change_step(total.compared[BEFORE], total.compared[AFTER], total.is_noise)};
	uint32_t subject = id == ROOT_NODE ? NO_ID : paths->tree.data[id].frame;
	flame_graph_append(graph, (struct box){.width = path->width,
					       .depth = path->depth,
					       .node = id,
					       .look = flame_graph_look(graph, subject, look)});
}

void flame_graph_compare(struct flame_graph *graph)
{
	SCOPED(paths_deinit) struct paths paths = {.graph = graph};
	stacks_init(&paths.tree);
	vec_resize(&paths.list, 1, 0);
	for (size_t run = 0; run < graph->comparison->runs.len; run++)
		add_run(&paths, run);
	sum_widths(&paths);
	link_callees(&paths);
	flame_graph_set_width(graph, paths.list.data[ROOT_NODE].width);
	AUTO_VEC id_vec pending = {0};
	for (vec_push(&pending, ROOT_NODE); pending.len;) {
		uint32_t id = vec_pop(&pending);
		add_box(&paths, id);
		for (id = paths.list.data[id].first_callee; id != ROOT_NODE;
		     id = paths.list.data[id].next_sibling)
			vec_push(&pending, id);
	}
	flame_graph_trim(graph);
}
