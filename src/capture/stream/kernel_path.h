/* What the kernel was doing, by the names in its call chain. They are much the same on all its versions and
 * CPUs. */
#pragma once

#include "base/map.h"
#include "resolve/resolver.h"

enum kernel_activity {
	IN_WAKEUP = 1,
	IN_FUTEX = 2,
	IN_TIMER = 4,
	IN_UPROBE = 8,
	/* But not a soft one that a thread runs for itself, as it does to send on loopback. */
	IN_INTERRUPT = 16,
	IN_TEARDOWN = 32, /* of the program, by an exit or an exec */
};

struct kernel_path {
	unsigned activities;
	struct address_chain
		chain; /* without the tracing at its inner end, and what an interrupt found running */
};

/* `known` remembers each address's activities. */
struct kernel_path kernel_path_read(struct resolver *resolver, const struct profile *profile,
				    struct map *known, struct address_chain chain);
