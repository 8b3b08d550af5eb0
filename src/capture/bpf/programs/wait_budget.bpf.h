/* Keeps the copying of large stacks at waits and wakeups to about a twentieth of a thread's time. */
#pragma once

#include "capture/bpf/programs/sample.bpf.h"
#include "capture/bpf/programs/thinning.bpf.h"

#define SHORT_COPY_BYTES (16 << 10)
#define COPIES_IN_ADVANCE 8
#define SMALL_STACK_BYTES (64 << 10)

/* By thread id modulo its size: the time before which the thread cannot afford another large copy. */
struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, THREAD_SLOTS);
	__type(key, __u32);
	__type(value, __u64);
} wait_budgets SEC(".maps");

/* Every wait is timed, so none can be passed over. Beyond its budget a thread gets only the inner end of a
 * large stack copied, and the recorder joins the rest. A thread may spend a few copies in advance. */
static __always_inline void keep_wait_in_budget(struct sample *sample)
{
	__u64 size = sample_stack_bytes(sample), now = sample->origin.time;
	__u32 slot = sample->origin.tid % THREAD_SLOTS;
	__u64 *paid_until = size > SMALL_STACK_BYTES ? bpf_map_lookup_elem(&wait_budgets, &slot) : NULL;
	if (!paid_until)
		return;
	__u64 price = size * 1000000 / BYTES_PER_MS;
	if (*paid_until <= now + COPIES_IN_ADVANCE * price) {
		*paid_until = (*paid_until > now ? *paid_until : now) + price;
	} else if (sample->stack.end - sample->stack.start > SHORT_COPY_BYTES) {
		sample->stack.end = sample->stack.start + SHORT_COPY_BYTES;
		sample->user = WIRE_USER_WHOLE;
	}
}
