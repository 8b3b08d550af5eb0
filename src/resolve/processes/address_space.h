/* The executable mappings of one process, or of the kernel, at one moment. Zero-initialized is empty. */
#pragma once

#include <stdbool.h>

#include "base/vec.h"

struct mapping {
	uint64_t start, end;
	uint64_t bias; /* an address here, less this, is the module's own */
	uint32_t module;
	bool awaits_file;   /* the bias gives a file offset so far, since the file has not been looked at */
	bool is_open_ended; /* its size is unknown, so it ends where the next one starts */
};

struct address_space {
	VEC(struct mapping) mappings; /* ascending, and without overlaps */
};

void address_space_deinit(struct address_space *space);
/* NULL if nothing is mapped there. It is valid until the next change. */
struct mapping *address_space_find(const struct address_space *space, uint64_t address);

/* Both return whether an address that was mapped has changed its meaning. */
bool address_space_add(struct address_space *space, struct mapping mapping);
bool address_space_remove(struct address_space *space, uint64_t start, uint64_t end);
