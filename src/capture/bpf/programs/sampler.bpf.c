/* Runs in the kernel for each sample of a perf event, and copies the registers and the stack in use. */
#include "capture/bpf/programs/sample.bpf.h"
#include "capture/bpf/programs/thinning.bpf.h"

#define DEFAULT_INTERVAL_NS 1000000

/* The kernel's bpf_perf_event_data. */
struct sample_context {
	struct registers registers;
	__u64 period;
};

/* A thread inherits the program of an event but not its cookie, so the event is known by its id. */
static __always_inline __u64 event_id(struct sample_context *context)
{
	struct perf_event *event = BPF_CORE_READ((struct bpf_perf_event_data_kern *)context, event);
	struct perf_event *parent = BPF_CORE_READ(event, parent);
	if (parent)
		event = parent;
	return BPF_CORE_READ(event, id);
}

static __always_inline bool is_thread_wanted(void)
{
	return is_wanted(visible_pid((struct task_struct *)bpf_get_current_task()));
}

/* Returning 0 keeps the kernel from writing a sample of its own. */
SEC("perf_event")
int on_sample(struct sample_context *context)
{
	struct sample sample;
	if (!is_thread_wanted() || !sample_init(&sample, WIRE_KIND_SAMPLE))
		return 0;
	bool in_kernel = (__s64)context->registers.ip < 0;
	if (in_kernel && sample.user != WIRE_USER_NONE &&
	    is_saving_registers(sample.registers, context->registers.sp)) {
		sample.user = WIRE_USER_UNSAVED;
		sample.stack = sample.alternate = (struct extent){0};
	}
	__u64 period = context->period;
	__u32 factor = settings.thins && period > 1
			       ? thinning_factor(sample_stack_bytes(&sample), DEFAULT_INTERVAL_NS)
			       : 1;
	if (!is_drawn(factor) || !sample_begin(&sample))
		return 0;
	sample.header->event_id = event_id(context);
	sample.header->period = period;
	sample.header->passed_over = factor - 1;
	sample_submit(&sample, context, in_kernel);
	return 0;
}

/* This one runs for every task of the machine, and returning 0 would hide the tracepoint from all tools. So
 * it only supplies a stack, and the kernel's own sample says whether that is wanted. */
SEC("tracepoint")
int on_tracepoint(void *context)
{
	struct sample sample;
	if (!state.paused && is_thread_wanted() && sample_init(&sample, WIRE_KIND_STACK) &&
	    sample_begin(&sample))
		sample_submit(&sample, context, false);
	return 1;
}

/* A child is a member from its first instruction, and stays one when it is re-parented. Any other child
 * clears the bit that an earlier process with its pid may have left. */
SEC("raw_tracepoint/sched_process_fork")
int on_fork(struct bpf_raw_tracepoint_args *context)
{
	__u32 parent = visible_pid((struct task_struct *)context->args[0]);
	__u32 child = visible_pid((struct task_struct *)context->args[1]);
	__u64 *word = member_word(child), bit = 1ULL << child % 64;
	if (!word || !child || child == parent)
		return 0;
	if (is_wanted(parent))
		__sync_fetch_and_or(word, bit);
	else
		__sync_fetch_and_and(word, ~bit);
	return 0;
}
