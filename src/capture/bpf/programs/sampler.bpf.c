/* Runs in the kernel for each sample of a perf event, and copies the registers and the stack in use. */
#include "capture/bpf/programs/copy_budget.bpf.h"
#include "capture/bpf/programs/sample.bpf.h"
#include "capture/bpf/programs/thinning.bpf.h"

#define DEFAULT_INTERVAL_NS 1000000

/* The kernel's bpf_perf_event_data. */
struct sample_context {
	struct registers registers;
	__u64 period;
};

/* What one CPU ran at a clock's latest tick. */
struct tick {
	__u64 time, switches;
	__u32 tid;
};

struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, struct tick);
} ticks SEC(".maps");

/* A thread inherits the program of an event but not its cookie, so the event is known by its id. */
static __always_inline struct perf_event *find_event(struct sample_context *context)
{
	struct perf_event *event = BPF_CORE_READ((struct bpf_perf_event_data_kern *)context, event);
	struct perf_event *parent = BPF_CORE_READ(event, parent);
	return parent ? parent : event;
}

static __always_inline bool is_thread_wanted(void)
{
	return is_wanted(visible_pid((struct task_struct *)bpf_get_current_task()));
}

/* The kernel keeps no count of the samples that it drops while another BPF program runs. But if a thread has
 * not left its CPU since the latest tick, the time between the two says how many are missing. */
static __always_inline void count_skipped(const struct sample *sample, __u64 period)
{
	__u32 first = 0;
	struct tick *last = bpf_map_lookup_elem(&ticks, &first);
	if (!last)
		return;
	struct tick now = {sample->origin.time, sample->task->nvcsw + sample->task->nivcsw,
			   sample->origin.tid};
	__u64 periods = (now.time - last->time + period / 2) / period;
	if (periods > 1 && now.tid == last->tid && now.switches == last->switches &&
	    last->time > state.resumed_at)
		__sync_fetch_and_add(&state.skipped, periods - 1);
	*last = now;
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
	    is_saving_registers(sample.registers, context->registers.sp))
		sample_leave_stack_out(&sample);
	struct perf_event *event = find_event(context);
	__u64 period = context->period, traits = BPF_CORE_READ(event, attr.sig_data);
	if (traits & WIRE_IS_STEADY)
		count_skipped(&sample, period);
	if (traits & WIRE_IS_WAIT)
		keep_wait_in_budget(&sample);
	else if (traits & WIRE_IS_COUNTED)
		keep_event_in_budget(&sample);
	sample.is_dispensable = traits & WIRE_IS_WAIT;
	__u32 factor = traits & WIRE_MAY_THIN && period > 1
			       ? thinning_factor(sample_stack_bytes(&sample), DEFAULT_INTERVAL_NS)
			       : 1;
	if (!is_drawn(factor) || !sample_begin(&sample))
		return 0;
	sample.header->event_id = BPF_CORE_READ(event, id);
	sample.header->period = period;
	sample.header->passed_over = factor - 1;
	sample_submit(&sample, context, in_kernel);
	return 0;
}

/* These run for every task of the machine, and returning 0 would hide the tracepoint from all tools. So they
 * only supply a stack, and the kernel's own sample says whether that is wanted. */
static __always_inline int supply_stack(void *context)
{
	keep_stack_of_thread(context);
	struct sample sample;
	if (state.paused || !is_thread_wanted() || !sample_init(&sample, WIRE_KIND_STACK))
		return 1;
	sample.is_dispensable = true;
	keep_event_in_budget(&sample);
	bool is_begun = sample_begin(&sample);
	if (is_begun)
		sample_submit(&sample, context, false);
	if (!is_begun || sample.pieces.failed)
		try_emit_event(WIRE_KIND_STACK, "", 0);
	return 1;
}

SEC("tracepoint")
int on_tracepoint(void *context)
{
	return supply_stack(context);
}

/* The kernel takes this type of program for uprobes too. */
SEC("kprobe")
int on_probe(void *context)
{
	return supply_stack(context);
}

/* It wakes the recorder, which must open a short process's files before they go with its container. */
SEC("raw_tracepoint/sched_process_exec")
int on_exec(void *context)
{
	struct sample sample;
	if (!is_thread_wanted() || !sample_init_without_stack(&sample, WIRE_KIND_EXEC))
		return 0;
	sample.is_urgent = sample.is_dispensable = true;
	if (!sample_begin(&sample))
		return 0;
	__u64 start = sample.task->mm->arg_start, size = sample.task->mm->arg_end - start;
	if (settings.copies_arguments)
		sample_copy_payload(
			&sample, PAYLOAD_ARGUMENTS, start,
			start + (size < MOST_COMMAND_LINE_BYTES ? size : MOST_COMMAND_LINE_BYTES));
	sample_submit(&sample, context, false);
	return 0;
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

SEC("raw_tracepoint/sched_process_exit")
int on_thread_exit(void *context)
{
	if (is_thread_wanted())
		__sync_fetch_and_add(&state.ended_ns, bpf_get_current_task_btf()->se.sum_exec_runtime);
	return 0;
}
