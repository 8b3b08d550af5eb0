#include "analysis/trees/call_tree.h"

#include "analysis/trees/caller_index.h"

static void label_threads(struct call_tree *tree)
{
	const struct profile *profile = tree->view->profile;
	tree->label_of_thread = xcalloc(profile->threads.len, sizeof *tree->label_of_thread);
	if (tree->options.threads == THREADS_MERGED)
		return;
	SCOPED(strbuf_deinit) struct strbuf label = {0};
	for (uint32_t i = 0; i < profile->threads.len; i++, label.len = 0) {
		thread_add_label(&label, profile, i, tree->options.threads == THREADS_APART);
		tree->has_thread_nodes |= label.len > 0;
		tree->label_of_thread[i] =
			strset_add(&tree->labels, label.len ? strbuf_str(&label) : STR(UNKNOWN_NAME));
	}
}

uint32_t call_tree_find(const struct call_tree *tree, uint32_t thread, uint32_t stack)
{
	return tree->has_thread_nodes
		       ? map_get(&tree->node_of_labelled, id_pair(tree->label_of_thread[thread], stack))
		       : tree->node_of_stack[stack];
}

static uint32_t remember(struct call_tree *tree, uint32_t thread, uint32_t stack, uint32_t node)
{
	if (!tree->has_thread_nodes)
		return tree->node_of_stack[stack] = node;
	return *map_slot(&tree->node_of_labelled, id_pair(tree->label_of_thread[thread], stack)) = node;
}

static uint32_t add_node(struct call_tree *tree, uint32_t parent, uint32_t symbol, uint32_t frame)
{
	struct call_node node = {
		.parent = parent, .symbol = symbol, .frame = frame, .kind = FRAME_MARKER, .expanded = true};
	if (parent != NO_ID) {
		node.depth = tree->nodes.data[parent].depth + 1;
		tree->nodes.data[parent].child_count++;
	}
	if (symbol != NO_ID) {
		node.kind = tree->view->profile->frames.data[frame].kind;
		node.inlined = true;
	}
	return (uint32_t)vec_push(&tree->nodes, node);
}

/* Where `frame` leads from `parent`. Frames outside the tree's starting function lead nowhere new. */
static uint32_t descend(struct call_tree *tree, struct map *edges, uint32_t parent, uint32_t frame)
{
	uint32_t symbol = view_frame_symbol(tree->view, frame);
	if (tree->options.symbol && symbol != tree->options.symbol &&
	    tree->nodes.data[parent].symbol == NO_ID)
		return parent;
	uint32_t *child = map_slot(edges, id_pair(parent, symbol));
	if (*child == NO_ID)
		*child = add_node(tree, parent, symbol, frame);
	tree->nodes.data[*child].inlined &= tree->view->profile->frames.data[frame].inlined;
	return *child;
}

static uint32_t place(struct call_tree *tree, struct map *edges, id_vec *pending, const struct tally *tally)
{
	const struct stack *stacks = tree->view->stacks->data;
	uint32_t stack = tally->stack, node;
	for (; (node = call_tree_find(tree, tally->thread, stack)) == NO_ID && stack != EMPTY_STACK;
	     stack = stacks[stack].parent)
		vec_push(pending, stack);
	if (node == NO_ID)
		node = remember(tree, tally->thread, stack, add_node(tree, ROOT_NODE, NO_ID, tally->thread));
	while (pending->len) {
		stack = vec_pop(pending);
		node = remember(tree, tally->thread, stack, descend(tree, edges, node, stacks[stack].frame));
	}
	return node;
}

static void place_tallies(struct call_tree *tree)
{
	add_node(tree, NO_ID, NO_ID, 0);
	if (!tree->has_thread_nodes) {
		size_t size = tree->view->stacks->len * sizeof *tree->node_of_stack;
		tree->node_of_stack = memset(xmalloc(size), 0xff, size);
		tree->node_of_stack[EMPTY_STACK] = ROOT_NODE;
	}
	SCOPED(map_deinit) struct map edges = {0};
	AUTO_VEC id_vec pending = {0};
	vec_foreach (tally, &tree->view->tallies) {
		uint32_t id = place(tree, &edges, &pending, tally);
		struct call_node *node = &tree->nodes.data[id];
		if (tree->options.symbol && node->symbol == NO_ID)
			continue;
		node->self += tally->self;
		node->samples += tally->samples;
		node->calls += tally->calls;
	}
}

static int compare_siblings(const void *left, const void *right, void *context)
{
	const struct call_tree *tree = context;
	uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
	int order = tree->options.by_name ? 0
					  : COMPARE(cost_abs(tree->nodes.data[b].total),
						    cost_abs(tree->nodes.data[a].total));
	if (!order)
		order = str_compare(call_tree_name(tree, a), call_tree_name(tree, b));
	return order ? order : COMPARE(a, b);
}

static void sort_children(struct call_tree *tree, const struct call_node *node)
{
	if (node->child_count > 1)
		qsort_r(tree->children.data + node->first_child, node->child_count, sizeof(uint32_t),
			compare_siblings, tree);
}

/* Children come after their parent, so going backwards finishes each node before its parent. */
static void sum_and_link(struct call_tree *tree)
{
	uint32_t end = 0;
	vec_foreach (node, &tree->nodes)
		node->first_child = end += node->child_count;
	vec_resize(&tree->children, end, 0);
	for (uint32_t id = (uint32_t)tree->nodes.len; id-- > 0;) {
		struct call_node *node = &tree->nodes.data[id];
		node->total += node->self;
		sort_children(tree, node);
		if (id == ROOT_NODE)
			break;
		struct call_node *parent = &tree->nodes.data[node->parent];
		parent->total += node->total;
		parent->samples += node->samples;
		tree->children.data[--parent->first_child] = id;
	}
}

static struct call_tree *create_empty(const struct view *view, struct tree_options options)
{
	struct call_tree *tree = xcalloc(1, sizeof *tree);
	tree->view = view;
	tree->options = options;
	label_threads(tree);
	return tree;
}

static struct call_tree *create_callees(const struct view *view, struct tree_options options)
{
	struct call_tree *tree = create_empty(view, options);
	place_tallies(tree);
	sum_and_link(tree);
	return tree;
}

struct call_tree *call_tree_create(const struct view *view, struct tree_options options)
{
	if (options.direction == TREE_CALLEES)
		return create_callees(view, options);
	struct call_tree *tree = create_empty(view, options);
	tree->callees = create_callees(view, (struct tree_options){.threads = options.threads});
	caller_index_attach(tree, tree->callees);
	return tree;
}

/* NOLINTNEXTLINE(misc-no-recursion): the tree of callees has none of its own */
void call_tree_destroy(struct call_tree *tree)
{
	if (!tree)
		return;
	vec_deinit(&tree->nodes);
	vec_deinit(&tree->children);
	strset_deinit(&tree->labels);
	free(tree->label_of_thread);
	free(tree->node_of_stack);
	map_deinit(&tree->node_of_labelled);
	caller_index_destroy(tree->callers);
	call_tree_destroy(tree->callees);
	free(tree);
}

void call_tree_expand(struct call_tree *tree, uint32_t id)
{
	if (tree->nodes.data[id].expanded)
		return;
	uint32_t first_new = (uint32_t)tree->nodes.len;
	caller_index_add_children(tree, id);
	struct call_node *node = &tree->nodes.data[id];
	node->expanded = true;
	node->first_child = (uint32_t)tree->children.len;
	node->child_count = (uint32_t)tree->nodes.len - first_new;
	for (uint32_t child = first_new; child < tree->nodes.len; child++)
		vec_push(&tree->children, child);
	sort_children(tree, node);
}

void call_tree_expand_above(struct call_tree *tree, cost_t least)
{
	for (uint32_t id = 0; id < tree->nodes.len; id++)
		if (id == ROOT_NODE || cost_abs(tree->nodes.data[id].total) >= least)
			call_tree_expand(tree, id);
}

struct str call_tree_name(const struct call_tree *tree, uint32_t id)
{
	const struct call_node *node = &tree->nodes.data[id];
	if (node->symbol != NO_ID)
		return tree->view->symbols.data[node->symbol].name;
	return id == ROOT_NODE ? STR("all") : tree->labels.items.data[tree->label_of_thread[node->frame]];
}
