/*
 * The live processes that are known not to be recorded. When the perf engine samples per CPU, their samples
 * are dropped before their stacks are copied. Any thread may use it.
 * Zero-initialized is off.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/alloc.h"

#define PID_LIMIT (4 << 20) /* the kernel's PID_MAX_LIMIT */

struct bystanders {
	bool *by_pid;
};

static inline void bystanders_init(struct bystanders *bystanders)
{
	bystanders->by_pid = xcalloc(PID_LIMIT, sizeof *bystanders->by_pid);
}

static inline void bystanders_deinit(struct bystanders *bystanders)
{
	free(bystanders->by_pid);
}

static inline void bystanders_set(struct bystanders *bystanders, int32_t pid, bool is_one)
{
	if (bystanders->by_pid && (uint32_t)pid < PID_LIMIT)
		__atomic_store_n(&bystanders->by_pid[pid], is_one, __ATOMIC_RELAXED);
}

static inline bool is_bystander(const struct bystanders *bystanders, int32_t pid)
{
	return bystanders->by_pid && (uint32_t)pid < PID_LIMIT &&
	       __atomic_load_n(&bystanders->by_pid[pid], __ATOMIC_RELAXED);
}
