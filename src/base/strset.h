/* Interned byte strings, numbered from 0 in order of arrival. Zero-initialized is empty. */
#pragma once

#include "base/arena.h"
#include "base/table.h"

struct strset {
	VEC(struct str) items; /* each is followed by a terminator, and never moves */
	struct table table;
	struct arena arena;
};

void strset_deinit(struct strset *set);
/* The id of `s`, which is copied if it is new. */
uint32_t strset_add(struct strset *set, struct str s);
/* The id of `s`, or NO_ID. */
uint32_t strset_find(const struct strset *set, struct str s);
