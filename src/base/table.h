/*
 * The hash table. It holds ids only; the keys stay in the caller's flat array. Zero-initialized is empty.
 *
 *	struct probe probe = table_probe(&table, hash);
 *	for (uint32_t id; (id = table_next(&table, &probe)) != NO_ID;)
 *		if (equal(&items.data[id], &item))
 *			return id;
 *	return table_insert(&table, &probe, vec_push(&items, item));
 *
 * For integer keys use map.h, and for strings strset.h.
 */
#pragma once

#include "base/str.h"
#include "base/vec.h"

struct table_slot {
	uint32_t hash;
	uint32_t id_plus_one; /* 0 in an empty slot */
};

struct table {
	struct table_slot *slots;
	size_t mask, len;
};

struct probe {
	uint32_t hash;
	size_t at;
};

uint64_t hash_bytes(struct str bytes);

static inline uint64_t hash_pair(uint64_t a, uint64_t b)
{
	unsigned __int128 product = (unsigned __int128)(a ^ 0x9e3779b97f4a7c15) * 0xd6e8feb86659fd93;
	product = (unsigned __int128)((uint64_t)product ^ (uint64_t)(product >> 64) ^ b) * 0xa0761d6478bd642f;
	return (uint64_t)product ^ (uint64_t)(product >> 64);
}

/* Two ids as one key. */
static inline uint64_t id_pair(uint32_t high, uint32_t low)
{
	return high * (UINT64_C(1) << 32) | low;
}

void table_deinit(struct table *table);
void table_grow(struct table *table);

static inline struct probe table_probe(const struct table *table, uint64_t hash)
{
	return (struct probe){.hash = (uint32_t)hash, .at = (uint32_t)hash & table->mask};
}

/* The next id whose hash matches, or NO_ID. */
static inline uint32_t table_next(const struct table *table, struct probe *probe)
{
	if (!table->slots)
		return NO_ID;
	for (struct table_slot slot; (slot = table->slots[probe->at]).id_plus_one;) {
		probe->at = (probe->at + 1) & table->mask;
		if (slot.hash == probe->hash)
			return slot.id_plus_one - 1;
	}
	return NO_ID;
}

/* Adds `id` and returns it. The probe must have run to NO_ID, with no other insertion since. */
static inline uint32_t table_insert(struct table *table, const struct probe *probe, size_t id)
{
	size_t at = probe->at;
	if (id >= NO_ID)
		alloc_failed();
	if (!table->slots || table->len > table->mask / 8 * 5) {
		table_grow(table);
		for (at = probe->hash & table->mask; table->slots[at].id_plus_one;)
			at = (at + 1) & table->mask;
	}
	table->slots[at] = (struct table_slot){probe->hash, (uint32_t)id + 1};
	table->len++;
	return (uint32_t)id;
}
