/* A walk over the entries below one, in order and without recursion. */
#pragma once

#include <elfutils/libdw.h>
#include <stdbool.h>

struct walk {
	Dwarf_Die die; /* the present entry */
	size_t depth;  /* 1 for a child of the entry that the walk started at */
	bool failed;
};

static inline struct walk walk_below(const Dwarf_Die *root)
{
	return (struct walk){.die = *root};
}

/* Moves to the present entry's first child if `descend`, and otherwise past its children. The first step must
 * descend. False at the end. */
bool walk_next(struct walk *walk, bool descend);
