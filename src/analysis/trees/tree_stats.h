/* Call statistics for the nodes of a call tree. */
#pragma once

#include "analysis/calls/call_stats.h"
#include "analysis/trees/call_tree.h"

/* A call belongs to one node on each level of a callers tree, so each level takes a pass over the calls. */
#define MOST_CALLER_LEVELS 16

/* One for each of `count` groups, which the caller frees. `group_of_node` has NO_ID for a node that is not
 * wanted, nor anything below it. In a callers tree a node stands for the calls of the function at the path's
 * start that came along this path; nodes past MOST_CALLER_LEVELS get no calls. */
NEVER_NULL struct call_stats *tree_stats_create(const struct call_tree *tree, const uint32_t *group_of_node,
						size_t count);
