/* Tells a futex wait for a lock from one for a condition variable, a join or a semaphore, which is idleness.
 */
#pragma once

#include "base/map.h"
#include "base/pattern.h"
#include "profile/profile.h"
#include "unwind/snapshot.h"

/* The first three arguments of the futex system call. */
struct futex_call {
	uint64_t word; /* its address */
	uint32_t operation, value;
};

/* False for a 32-bit process, whose arguments are elsewhere. */
bool futex_call_read(const struct snapshot *snapshot, struct futex_call *call);
/* Equal for the calls of one process on one word, and for those of all processes on one that they share. */
uint64_t futex_key(const struct futex_call *call, int32_t pid, uint64_t address);

struct lock_kinds {
	struct pattern *patterns[5];
	struct map of_stack;
};

void lock_kinds_init(struct lock_kinds *kinds);
void lock_kinds_deinit(struct lock_kinds *kinds);

/* The address of the lock that a thread with this stack waits for, or 0 if it is not a lock. */
uint64_t lock_kinds_find_lock(struct lock_kinds *kinds, const struct profile *profile, uint32_t stack,
			      const struct futex_call *call);
