/* For each lock: the time lost to it, who waited, and who held it. */
#pragma once

#include "analysis/view/view.h"

enum lock_role { LOCK_ITSELF, LOCK_WAITER, LOCK_HOLDER };

struct lock_row {
	cost_t total, lock_total; /* nanoseconds */
	uint64_t waits;
	uint32_t lock;	 /* its name, a string */
	uint32_t symbol; /* the program's own function that waited or held it */
	enum lock_role role;
};

/* The costliest lock comes first, and each is followed by its waiters and then its holders, largest first. */
struct lock_table {
	VEC(struct lock_row) rows;
	cost_t total;
};

bool view_is_of_locks(const struct view *view);

/* The view's filters apply to the samples of both lock-wait and lock-blame. */
void lock_table_init(struct lock_table *table, const struct view *view);
void lock_table_deinit(struct lock_table *table);
