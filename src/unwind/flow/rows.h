/* A map from addresses to ids that grows a range at a time, between lookups. Zero-initialized is empty. */
#pragma once

#include "base/map.h"

struct row_link {
	uint32_t id, older;
	uint8_t first, last; /* within a block of 256 addresses */
};

struct rows {
	struct map newest; /* by block */
	VEC(struct row_link) links;
};

void rows_deinit(struct rows *rows);
/* Where ranges overlap, the newest wins. */
void rows_add(struct rows *rows, uint64_t start, uint64_t end, uint32_t id);
/* NO_ID if there is none. */
uint32_t rows_find(const struct rows *rows, uint64_t address);
