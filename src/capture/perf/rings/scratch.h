/*
 * Memory that threads can take without a lock, for a short time. malloc() has locks, and so has the kernel
 * when the heap grows. Pieces are handed out in a row, which starts afresh whenever all have been given back.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct scratch {
	char *bytes;
	uint32_t size;
	uint64_t state; /* atomic: the pieces that are out in the high half, and the bytes taken in the low
			   half */
};

/* Pages cost nothing until they are used. If they cannot be had, it is always full. */
void scratch_init(struct scratch *scratch, uint32_t size);
void scratch_deinit(struct scratch *scratch);
/* NULL if it is full. */
void *scratch_take(struct scratch *scratch, size_t size);
/* False, and does nothing, if the piece is from elsewhere. */
bool scratch_give_back(struct scratch *scratch, const void *piece);
