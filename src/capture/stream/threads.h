/* What the recorder remembers of each thread between records. Zero-initialized is empty. */
#pragma once

#include "base/map.h"
#include "capture/stream/record.h"

struct live_thread {
	int32_t pid, tid;
	bool has_exited;
	id_vec opened;			 /* the open events whose samples count, where several may reach it */
	struct record *tracepoint_stack; /* for the sample that is about to follow */
	bool is_sampled;
	uint64_t cgroup_id; /* at its latest sample */

	bool has_switched; /* since sampling was last enabled */
	bool is_waiting, is_preempted;
	int64_t blocked_since,
		waiting_since; /* the wait's start, and that of its part that is not yet in the profile */
	int64_t woken_at;      /* since it last came onto a CPU, or 0; the source of wakeups sets it */
	uint32_t waiting_cpu;
	struct record *waiting_stack;
};

/* The stack that a waiting thread left with, which it borrows. If that was lost, the time still counts. */
static inline struct raw_sample thread_waiting_sample(const struct live_thread *thread)
{
	struct raw_sample sample = {.pid = thread->pid,
				    .tid = thread->tid,
				    .time = thread->blocked_since,
				    .end = END_NO_USER_STACK};
	if (thread->waiting_stack) {
		sample.kernel = thread->waiting_stack->kernel;
		record_lend_user_stack(thread->waiting_stack, &sample);
	}
	return sample;
}

struct threads {
	VEC(struct live_thread) each;
	struct map by_tid;
};

void threads_deinit(struct threads *threads);
/* Forgets any earlier thread with this id. Pointers to threads last until the next call. */
void threads_start(struct threads *threads, int32_t pid, int32_t tid);
void threads_exit(struct threads *threads, int32_t tid);
/* Appends the processes that have a live thread, unless they are listed already. */
void threads_add_processes(const struct threads *threads, id_vec *pids);
/* NULL unless it has started and not exited. */
struct live_thread *threads_find(const struct threads *threads, int32_t tid);
/* Frees the entries of those that have exited. No pointer to a thread lasts beyond it. */
void threads_drop_exited(struct threads *threads);
