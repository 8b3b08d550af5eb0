/* What the program behind the probes of --calls shares with user space. */
#pragma once

#include <linux/types.h>

/* What it means that a thread has reached a probe. One probe may have several roles. */
enum probe_role {
	PROBE_ENTRY = 1,
	PROBE_RETURN = 2,
	PROBE_TAIL_JUMP = 4,   /* the function may go on in another one, which returns in its place */
	PROBE_RETURN_SITE = 8, /* in a caller: where such a function comes back to */
	PROBE_THROW = 16,      /* longjmp, or an exception: calls may end without returning */
	PROBE_CATCH = 32,

	/* These say more about one of the above. */
	PROBE_LOOPS = 64,      /* the function jumps back to its own entry */
	PROBE_HAS_TAILS = 128, /* it has tail jumps, so its return site needs a probe */
	PROBE_TO_PROBED = 256, /* the jump is always taken, and leads to another probed entry */
	PROBE_IN_GO = 512,
	PROBE_PER_PROCESS = 1024, /* it is in a library of the system */
};

struct probe_hit {
	__u64 pc;
	/* The stack pointer, so a callee's is lower. It counts from the stack's top where that may move, as a
	 * goroutine's does, or lie anywhere, as an alternate signal stack does. */
	__s64 position;
	__u64 goroutine;      /* or 0 */
	__u64 return_address; /* at an entry */
	__u64 roles;
};
