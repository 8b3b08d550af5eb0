/* Memory that is freed all at once. Zero-initialized is empty. What it hands out never moves. */
#pragma once

#include "base/alloc.h"
#include "base/str.h"

struct arena {
	struct arena_block *newest;
	char *next;
	size_t left, block_size;
};

void arena_deinit(struct arena *arena);
/* Aligned to 8 bytes and not cleared. */
NEVER_NULL void *arena_alloc(struct arena *arena, size_t size);
/* A copy with a terminator. */
NEVER_NULL const char *arena_copy(struct arena *arena, struct str s);
