/*
 * Contention: the metrics lock-wait and lock-blame.
 *
 * A contended lock is a futex wait, and its holder is whoever next wakes that word: the stack at the unlock
 * names the critical section. A wake ends one wait, but all who are queued have waited for that holder, so
 * each is charged to it. While a woken thread waits for a CPU nobody holds the lock. That time goes to the
 * holder that made the queue, or on a busy machine the waiters would blame each other.
 */
#pragma once

#include "capture/stream/recording.h"
#include "capture/wakeups/lock_kinds.h"

/* Who released a lock. */
struct holder {
	struct stack_handle stack;
	uint32_t name; /* of its thread, as a string */
};

struct locks {
	struct recording *recording;
	uint32_t wait_metric, blame_metric, blocked_frame, unknown_frame;
	uint32_t lock_label, holder_label;
	struct lock_kinds kinds;
	VEC(struct lock) each;
	struct map by_address, by_word;
	VEC(struct lock_waiter) waiters;
	struct map waiters_by_tid;
};

void locks_init(struct locks *locks, struct recording *recording);
void locks_deinit(struct locks *locks);

/* The thread has blocked in the futex call, with its `waiting_stack`. */
void locks_begin_wait(struct locks *locks, const struct live_thread *thread, int64_t time);
/* A thread of process `pid` wakes `woken_tid` in the futex call. */
void locks_release(struct locks *locks, int32_t pid, const struct futex_call *call, struct holder holder,
		   int32_t woken_tid, int64_t time);
/* The thread is woken, by anything. */
void locks_end_wait(struct locks *locks, const struct live_thread *thread, int64_t time);
/* The thread comes onto a CPU. */
void locks_resume(struct locks *locks, const struct live_thread *thread, int64_t time);

/* Adds to lock-wait the time so far of the waits that began before `begun_before`. */
void locks_account(struct locks *locks, int64_t begun_before, int64_t now);
/* Adds all the time so far to both metrics. The waits go on. */
void locks_settle(struct locks *locks, int64_t now);
/* Forgets all waits and locks. */
void locks_forget(struct locks *locks);
/* For a new profile, after locks_settle(): only the waits that go on are kept. See `renew` in source.h. */
void locks_list_stacks(struct locks *locks, stack_handle_list *stacks);
void locks_renew(struct locks *locks, const struct profile *old);
