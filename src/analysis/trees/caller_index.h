/*
 * What a callers tree is expanded from: the paths of a callees tree, read from leaf to root, in sorted order.
 * The paths through any node of the callers tree are then one run of that order, so its cost is a difference
 * of running sums and its children are found by bisection, however many or deep the paths are.
 */
#pragma once

#include "analysis/trees/call_nodes.h"

/* Starts a callers tree that has no nodes yet. Borrows `callees`, a whole tree of the same view. */
void caller_index_attach(struct call_tree *tree, struct call_tree *callees);
void caller_index_destroy(struct caller_index *index);

/* Appends the children of `node` to the tree's nodes. */
void caller_index_add_children(struct call_tree *tree, uint32_t node);
