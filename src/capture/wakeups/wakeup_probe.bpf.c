/* Runs in the waker, each time that a thread of the target is woken. */
#include "capture/bpf/programs/copy_budget.bpf.h"
#include "capture/wakeups/protocol.h"

SEC("raw_tracepoint/sched_waking")
int on_waking(struct bpf_raw_tracepoint_args *context)
{
	struct task_struct *woken = (struct task_struct *)context->args[0];
	if (state.paused || !is_wanted(visible_pid(woken)))
		return 0;
	/* The stack of a process outside the target is not for this recording. */
	struct sample sample;
	if (sample_init_without_stack(&sample, WIRE_KIND_OWN) && is_wanted(sample.origin.pid)) {
		sample.user = WIRE_USER_NONE;
		find_user_stack(&sample);
		keep_wait_in_budget(&sample);
	}
	struct wakeup wakeup = {visible_tid(woken), sample.task->flags & PF_KTHREAD};
	bpf_get_current_comm(wakeup.name, sizeof wakeup.name);
	if (!sample.ring || !sample_begin(&sample))
		return 0;
	sample_add_payload(&sample, PAYLOAD_OWN, &wakeup, sizeof wakeup);
	sample_submit(&sample, context, true);
	return 0;
}
