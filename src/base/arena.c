#include "base/arena.h"

#include <sys/param.h>

/* Blocks start small, as there is an arena for each compilation unit. */
enum { FIRST_BLOCK_SIZE = 1024, BLOCK_SIZE = 64 * 1024 };

struct arena_block {
	struct arena_block *older;
	char bytes[];
};

void arena_deinit(struct arena *arena)
{
	while (arena->newest) {
		struct arena_block *older = arena->newest->older;
		free(arena->newest);
		arena->newest = older;
	}
	*arena = (struct arena){0};
}

static char *add_block(struct arena *arena, size_t size)
{
	struct arena_block *block = xmalloc(sizeof *block + size);
	block->older = arena->newest;
	arena->newest = block;
	return block->bytes;
}

void *arena_alloc(struct arena *arena, size_t size)
{
	if (size > SIZE_MAX / 2)
		alloc_failed();
	size = (size + 7) & ~(size_t)7;
	if (size > BLOCK_SIZE / 4)
		return add_block(arena, size);
	if (!arena->next || size > arena->left) {
		arena->block_size = MIN(MAX(4 * MAX(arena->block_size, size), FIRST_BLOCK_SIZE), BLOCK_SIZE);
		arena->next = add_block(arena, arena->block_size);
		arena->left = arena->block_size;
	}
	char *memory = arena->next;
	arena->next += size;
	arena->left -= size;
	return memory;
}

const char *arena_copy(struct arena *arena, struct str s)
{
	char *copy = arena_alloc(arena, s.len + 1);
	if (s.len)
		memcpy(copy, s.ptr, s.len);
	copy[s.len] = '\0';
	return copy;
}
