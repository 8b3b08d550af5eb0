#include "unwind/flow/rows.h"

#include <sys/param.h>

#define BLOCK_BITS 8

void rows_deinit(struct rows *rows)
{
	map_deinit(&rows->newest);
	vec_deinit(&rows->links);
}

void rows_add(struct rows *rows, uint64_t start, uint64_t end, uint32_t id)
{
	for (uint64_t last; start < end; start = last + 1) {
		last = MIN(end - 1, start | UINT8_MAX);
		uint32_t *newest = map_slot(&rows->newest, start >> BLOCK_BITS);
		struct row_link *before = *newest == NO_ID ? NULL : &rows->links.data[*newest];
		if (before && before->id == id && before->last + 1 == (uint8_t)start)
			before->last = (uint8_t)last;
		else
			*newest = (uint32_t)vec_push(
				&rows->links, (struct row_link){id, *newest, (uint8_t)start, (uint8_t)last});
	}
}

uint32_t rows_find(const struct rows *rows, uint64_t address)
{
	for (uint32_t at = map_get(&rows->newest, address >> BLOCK_BITS); at != NO_ID;) {
		const struct row_link *link = &rows->links.data[at];
		if (link->first <= (uint8_t)address && (uint8_t)address <= link->last)
			return link->id;
		at = link->older;
	}
	return NO_ID;
}
