#include "base/table.h"

#include <xxhash.h>

uint64_t hash_bytes(struct str bytes)
{
	return XXH3_64bits(bytes.ptr, bytes.len);
}

void table_deinit(struct table *table)
{
	free(table->slots);
	*table = (struct table){0};
}

void table_grow(struct table *table)
{
	size_t mask = table->slots ? table->mask * 2 + 1 : 15;
	struct table_slot *slots = xcalloc(mask + 1, sizeof *slots);
	for (size_t i = 0; table->slots && i <= table->mask; i++) {
		if (!table->slots[i].id_plus_one)
			continue;
		size_t at = table->slots[i].hash & mask;
		while (slots[at].id_plus_one)
			at = (at + 1) & mask;
		slots[at] = table->slots[i];
	}
	free(table->slots);
	table->slots = slots;
	table->mask = mask;
}
