#include "base/strset.h"

void strset_deinit(struct strset *set)
{
	vec_deinit(&set->items);
	table_deinit(&set->table);
	arena_deinit(&set->arena);
}

static uint32_t find(const struct strset *set, struct str s, struct probe *probe)
{
	*probe = table_probe(&set->table, hash_bytes(s));
	for (uint32_t id; (id = table_next(&set->table, probe)) != NO_ID;)
		if (str_equal(set->items.data[id], s))
			return id;
	return NO_ID;
}

uint32_t strset_find(const struct strset *set, struct str s)
{
	struct probe probe;
	return find(set, s, &probe);
}

uint32_t strset_add(struct strset *set, struct str s)
{
	struct probe probe;
	uint32_t id = find(set, s, &probe);
	if (id != NO_ID)
		return id;
	struct str copy = {arena_copy(&set->arena, s), s.len};
	return table_insert(&set->table, &probe, vec_push(&set->items, copy));
}
