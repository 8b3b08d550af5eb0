/*
 * Time off the CPU. A wait runs from the switch that takes a thread off its CPU to the one that brings it
 * back, and becomes a sample of `off-cpu` and of `wall` with the stack that the thread left with.
 */
#pragma once

#include "capture/stream/threads.h"

struct waits {
	struct resolver *resolver;
	uint32_t off_cpu_metric, wall_metric;
	uint32_t blocked_frame, preempted_frame;
};

void waits_init(struct waits *waits, struct builder *builder, struct resolver *resolver);

/* Takes over the stack for the wait that is about to begin. */
void waits_keep_stack(struct live_thread *thread, struct record *stack);
/* Takes a PERF_RECORD_SWITCH or PERF_RECORD_SWITCH_CPU_WIDE. */
void waits_switch(const struct waits *waits, struct live_thread *thread, const struct record *record);
/* Begins a wait if the thread has been asleep since sampling was enabled, at `time`. */
void waits_find_sleeper(struct live_thread *thread, int64_t time);

/* Adds the time so far of the waits that began before `begun_before`, which then go on. */
void waits_account(const struct waits *waits, struct threads *threads, int64_t begun_before, int64_t now);
/* Ends the thread's wait, if it has one. */
void waits_end(const struct waits *waits, struct live_thread *thread, int64_t now);
/* Ends all waits, as sampling has been disabled. */
void waits_end_all(const struct waits *waits, struct threads *threads, int64_t now);
