/*
 * Call trees over a view, in a flat array in which a parent's id is below its children's.
 *
 * A callees tree runs from the outermost frames down, and is complete when created. A callers tree runs from
 * where the cost was spent up to the outermost frames. It can be quadratic in the size of the profile, so its
 * nodes get their children only in call_tree_expand().
 */
#pragma once

#include "analysis/trees/call_nodes.h"

/* Borrows the view. */
NEVER_NULL struct call_tree *call_tree_create(const struct view *view, struct tree_options options);
void call_tree_destroy(struct call_tree *tree);
DEFINE_AUTO(call_tree_destroy, struct call_tree *)

/* Gives the node its children, unless it has them. This may move `nodes`. */
void call_tree_expand(struct call_tree *tree, uint32_t id);
/* Expands every node whose total is at least `least` in magnitude, from the root down. */
void call_tree_expand_above(struct call_tree *tree, cost_t least);

static inline uint32_t call_tree_child(const struct call_tree *tree, uint32_t node, uint32_t index)
{
	return tree->children.data[tree->nodes.data[node].first_child + index];
}

/* The function's name, the thread's label, or "all". */
struct str call_tree_name(const struct call_tree *tree, uint32_t id);

/* In a callees tree: the node for one of the view's stacks in one of the profile's threads, or NO_ID. */
uint32_t call_tree_find(const struct call_tree *tree, uint32_t thread, uint32_t stack);
