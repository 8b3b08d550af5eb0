/* Where uprobes must go in a file to see the calls of its allocator. */
#pragma once

#include "binary/binary.h"

struct allocator {
	struct binary *binary;
	struct map entries, returns; /* an enum allocator_role at each address; the latter take uretprobes */
	bool has_malloc;
	bool misses_new; /* some of its operator new cannot be decoded */
};

/* Takes the binary over. A file without an allocator gets no probes, unless exceptions are thrown by it. */
void allocator_init(struct allocator *allocator, struct binary *binary);
void allocator_deinit(struct allocator *allocator);
