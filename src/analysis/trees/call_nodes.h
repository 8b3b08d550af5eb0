/* The nodes of a call tree. call_tree.h makes them. */
#pragma once

#include "analysis/view/view.h"
#include "base/map.h"

#define ROOT_NODE 0

enum tree_direction { TREE_CALLEES, TREE_CALLERS };

enum thread_roots {
	THREADS_MERGED,
	THREADS_BY_NAME, /* one node for all the threads of a name, as in folded stacks */
	THREADS_APART,	 /* "name-pid/tid" */
};

/* Zero-initialized is the merged callees tree, sorted by cost. */
struct tree_options {
	enum tree_direction direction;
	enum thread_roots threads; /* an input that knows no threads gets no nodes for them */
	bool by_name;		   /* the order of siblings; otherwise the largest total comes first */
	uint32_t symbol;	   /* unless 0: only the stacks that hold this function, starting from it */
};

/* A node's total is its self plus its children's totals. So in a callers tree, self is the cost of the
 * stacks that have no further caller. The root's or a thread's self is that of stacks without frames. */
struct call_node {
	cost_t self, total;
	cost_t samples;	 /* behind `total` */
	uint64_t calls;	 /* of this node's function; in a callers tree, of the function at the path's start */
	uint32_t parent; /* NO_ID for the root */
	uint32_t depth;	 /* 0 for the root */
	uint32_t symbol; /* NO_ID for the root and for threads */
	uint32_t frame;	 /* one of the profile's frames that it stands for; or one of its threads */
	uint32_t first_child, child_count; /* in the tree's `children` */
	uint8_t kind;			   /* enum frame_kind; FRAME_MARKER for the root and threads */
	bool inlined;			   /* always, in a callees tree; in the path of `frame` otherwise */
	bool expanded;
};

struct call_tree {
	const struct view *view;
	struct tree_options options;
	VEC(struct call_node) nodes;
	id_vec children;

	bool has_thread_nodes; /* as the root's children */
	struct strset labels;
	uint32_t *label_of_thread;
	uint32_t *node_of_stack;     /* without thread nodes */
	struct map node_of_labelled; /* with them: by label and stack */
	struct call_tree *callees;   /* which `callers` reads */
	struct caller_index *callers;
};
