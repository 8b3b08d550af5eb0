/*
 * How a profile records waits, and who ended them.
 *
 * A wait is one or more samples of `off-cpu` that end in a marker: [blocked] until its wakeup, and
 * [preempted] from then until it runs. The metrics below show blocked time anew. Their samples all belong to
 * the thread that waited, and lie within its wait, which is what ties them to it.
 */
#pragma once

#include "base/str.h"

#define BLOCKED_NAME "[blocked]"
#define PREEMPTED_NAME "[preempted]" /* runnable, and waiting for a CPU */

/* One sample for each wait, up to its wakeup. The stack is the waker's, or starts with a marker such as
 * [timer]. */
#define METRIC_WAKER "waker"
#define LABEL_WAKER "waker" /* a thread's name */
#define LABEL_WAKER_TID "waker_tid"

/* The waits for locks, at the waiter's stack; and the same time at the stacks of those who released them. */
#define METRIC_LOCK_WAIT "lock-wait"
#define METRIC_LOCK_BLAME "lock-blame"
#define LABEL_LOCK "lock"
#define LABEL_HOLDER "holder" /* a thread's name */

static inline bool frame_name_is_wait(struct str name)
{
	return str_equal(name, STR(BLOCKED_NAME)) || str_equal(name, STR(PREEMPTED_NAME));
}
