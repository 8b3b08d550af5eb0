/* Bounds the share of a thread's time that copying large stacks takes, where no sample may be passed over. */
#pragma once

#include "capture/bpf/programs/sample.bpf.h"
#include "capture/bpf/programs/thinning.bpf.h"

#define SHORT_COPY_BYTES (16 << 10)
#define COPIES_IN_ADVANCE 8
#define EVENT_ADVANCE_NS 200000000
#define SMALL_STACK_BYTES (64 << 10)

/* By thread id modulo its size: the time before which the thread cannot afford another large copy. */
struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, THREAD_SLOTS);
	__type(key, __u32);
	__type(value, __u64);
} copy_budgets SEC(".maps");

/* Beyond its budget a thread gets only the inner end of a large stack copied, and the recorder joins the
 * rest. A copy's price is its time, divided by the share that is allowed. */
static __always_inline void keep_in_budget(struct sample *sample, __u64 price, __u64 advance)
{
	__u64 now = sample->origin.time;
	__u32 slot = sample->origin.tid % THREAD_SLOTS;
	__u64 *paid_until = sample_stack_bytes(sample) > SMALL_STACK_BYTES
				    ? bpf_map_lookup_elem(&copy_budgets, &slot)
				    : NULL;
	if (!paid_until)
		return;
	if (*paid_until <= now + advance) {
		*paid_until = (*paid_until > now ? *paid_until : now) + price;
		sample->is_costly = true;
	} else if (sample->stack.end - sample->stack.start > SHORT_COPY_BYTES) {
		sample->stack.end = sample->stack.start + SHORT_COPY_BYTES;
		sample->user = WIRE_USER_WHOLE;
	}
}

/* Waits and wakeups get a twentieth of the time. */
static __always_inline void keep_wait_in_budget(struct sample *sample)
{
	__u64 price = sample_stack_bytes(sample) * 1000000 / BYTES_PER_MS;
	keep_in_budget(sample, price, COPIES_IN_ADVANCE * price);
}

/* Events that the user wants each of, such as tracepoints and page faults, get half. */
static __always_inline void keep_event_in_budget(struct sample *sample)
{
	keep_in_budget(sample, sample_stack_bytes(sample) * 1000000 / BYTES_PER_MS / 10, EVENT_ADVANCE_NS);
}
