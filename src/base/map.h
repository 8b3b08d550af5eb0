/* A map from 64-bit keys to ids. Zero-initialized is empty; `entries` is in order of insertion. */
#pragma once

#include "base/table.h"

struct map_entry {
	uint64_t key;
	uint32_t value;
};

struct map {
	VEC(struct map_entry) entries;
	struct table table;
};

static inline void map_deinit(struct map *map)
{
	vec_deinit(&map->entries);
	table_deinit(&map->table);
}

static inline struct map_entry *map_find(const struct map *map, uint64_t key, struct probe *probe)
{
	*probe = table_probe(&map->table, hash_pair(key, 0));
	for (uint32_t id; map->entries.data && (id = table_next(&map->table, probe)) != NO_ID;)
		if (map->entries.data[id].key == key)
			return &map->entries.data[id];
	return NULL;
}

/* The value under `key`, or NO_ID. */
static inline uint32_t map_get(const struct map *map, uint64_t key)
{
	struct probe probe;
	const struct map_entry *entry = map_find(map, key, &probe);
	return entry ? entry->value : NO_ID;
}

/* Where the value under `key` lives; a new key starts as NO_ID. Valid until the next new key. */
static inline uint32_t *map_slot(struct map *map, uint64_t key)
{
	struct probe probe;
	struct map_entry *entry = map_find(map, key, &probe);
	if (entry)
		return &entry->value;
	table_insert(&map->table, &probe, vec_push(&map->entries, (struct map_entry){key, NO_ID}));
	return &vec_last(&map->entries).value;
}

/* Numbers the keys from 0 in order of arrival, so that `entries` gives the key of each number. */
static inline uint32_t map_number(struct map *map, uint64_t key)
{
	uint32_t *slot = map_slot(map, key);
	if (*slot == NO_ID)
		*slot = (uint32_t)map->entries.len - 1;
	return *slot;
}
