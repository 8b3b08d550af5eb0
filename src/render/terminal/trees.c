#include <math.h>

#include "render/terminal/session.h"

/* A node starts open if it has at least one in so many of the tree's cost. */
enum { OPEN_ONE_IN = 10 };

uint64_t tree_node_key(struct session *session, uint32_t wanted)
{
	const struct call_tree *tree = session->tree;
	u64_vec *keys = &session->node_keys;
	for (uint32_t id = (uint32_t)keys->len; id <= wanted; id++) {
		const struct call_node *node = &tree->nodes.data[id];
		uint64_t own = node->symbol == NO_ID ? hash_bytes(call_tree_name(tree, id))
						     : session->symbol_keys.data[node->symbol];
		vec_push(keys, hash_pair(id == ROOT_NODE ? 0 : keys->data[node->parent], own));
	}
	return keys->data[wanted];
}

static struct item tree_item(struct session *session, uint32_t id)
{
	const struct call_node *node = &session->tree->nodes.data[id];
	uint32_t module = node->symbol == NO_ID ? 0 : session->view->symbols.data[node->symbol].module;
	return (struct item){.self = session->tree->options.direction == TREE_CALLEES ? node->self : 0,
			     .total = node->total,
			     .calls = node->calls,
			     .key = tree_node_key(session, id),
			     .name = call_tree_name(session->tree, id),
			     .aside = str_from(profile_module_name(session->profile, module)),
			     .symbol = node->symbol,
			     .node = id,
			     .level = node->depth,
			     .kind = node->kind,
			     .inlined = node->inlined};
}

static bool is_open(const struct session *session, const struct item *item)
{
	uint32_t choice = map_get(&session_place(session)->opened, item->key);
	if (choice != NO_ID)
		return choice;
	const struct call_tree *tree = session->tree;
	bool lists_all_leaves = tree->options.direction == TREE_CALLERS && !tree->options.symbol;
	if (lists_all_leaves && item->level == 1U + tree->has_thread_nodes)
		return false;
	return item->total &&
	       cost_abs(item->total) * OPEN_ONE_IN >= cost_abs(tree->nodes.data[ROOT_NODE].total);
}

void tree_push_children(const struct call_tree *tree, uint32_t node, id_vec *pending)
{
	for (uint32_t i = tree->nodes.data[node].child_count; i-- > 0;)
		vec_push(pending, call_tree_child(tree, node, i));
}

/* An unbranched chain is not indented further, as in the text report. */
static bool continues_chain(const struct call_node *nodes, uint32_t node)
{
	const struct call_node *parent = &nodes[nodes[node].parent];
	return parent->depth > 1 && parent->child_count == 1 && nodes[parent->parent].child_count == 1;
}

void tree_list_items(struct session *session)
{
	struct call_tree *tree = session->tree;
	AUTO_VEC id_vec pending = {0}, level_at_depth = {0};
	call_tree_expand(tree, ROOT_NODE);
	tree_push_children(tree, ROOT_NODE, &pending);
	while (pending.len) {
		uint32_t node = vec_pop(&pending);
		call_tree_expand(tree, node);
		struct item item = tree_item(session, node);
		if (tree->nodes.data[node].child_count)
			item.sign = is_open(session, &item) ? '-' : '+';
		if (item.sign == '-')
			tree_push_children(tree, node, &pending);
		item.continues = continues_chain(tree->nodes.data, node);
		vec_resize(&level_at_depth, tree->nodes.data[node].depth - 1, 0);
		item.level = level_at_depth.len ? vec_last(&level_at_depth) + !item.continues : 0;
		vec_push(&level_at_depth, item.level);
		vec_push(&session->items, item);
	}
}

static uint32_t zoomed_node(struct session *session)
{
	uint64_t zoom = session_place(session)->zoom;
	for (uint32_t id = 0; zoom && id < session->tree->nodes.len; id++)
		if (tree_node_key(session, id) == zoom)
			return id;
	return ROOT_NODE;
}

/* Children share their parent's columns; each edge is rounded, so that no error builds up. */
static void add_child_boxes(struct session *session, struct item parent)
{
	const struct call_tree *tree = session->tree;
	const struct call_node *nodes = tree->nodes.data;
	cost_t whole = cost_abs(parent.self), before = 0;
	for (uint32_t i = 0; i < nodes[parent.node].child_count; i++)
		whole += cost_abs(nodes[call_tree_child(tree, parent.node, i)].total);
	int left = 0;
	for (uint32_t i = 0; whole && i < nodes[parent.node].child_count; i++) {
		uint32_t child = call_tree_child(tree, parent.node, i);
		before += cost_abs(nodes[child].total);
		int right = (int)lround((double)before / (double)whole * parent.width);
		if (right == left)
			continue;
		struct item box = tree_item(session, child);
		box.level = parent.level + 1;
		box.left = parent.left + left;
		box.width = right - left;
		vec_push(&session->items, box);
		left = right;
	}
}

/* Level by level, and each level from the left. */
void flame_list_items(struct session *session)
{
	struct item widest = tree_item(session, zoomed_node(session));
	widest.level = 0;
	widest.width = session->columns;
	vec_push(&session->items, widest);
	for (size_t i = 0; i < session->items.len; i++)
		add_child_boxes(session, session->items.data[i]);
}
