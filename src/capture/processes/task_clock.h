/*
 * The CPU time of the target's threads, those that have ended included, whoever waits for them.
 *
 * The bpf engine adds up each thread's time as it exits, and /proc has that of the rest. The perf engine has
 * a counting event on each thread instead, which makes a context switch a little slower.
 */
#pragma once

#include "capture/stream/source.h"

struct task_clock {
	const struct recording *recording;
	bool uses_bpf;
	fd_vec counters; /* one for each thread at the start, and all that it starts */
};

struct task_clock_reading {
	int64_t ns;
	int64_t busy_ticks, stolen_ticks; /* of the whole machine */
};

void task_clock_init(struct task_clock *clock, const struct recording *recording);
void task_clock_deinit(struct task_clock *clock);
/* False for a cgroup, and where the files ran short. It then reads 0. */
bool task_clock_works(const struct task_clock *clock);
/* `pids` are the target's live processes. */
struct task_clock_reading task_clock_read(const struct task_clock *clock, const id_vec *pids);
int64_t task_clock_between(const struct task_clock_reading *from, const struct task_clock_reading *to);
