#include "capture/perf/waits.h"

#include "capture/target/running.h"
#include "profile/waits.h"

void waits_init(struct waits *waits, struct builder *builder, struct resolver *resolver)
{
	waits->resolver = resolver;
	waits->off_cpu_metric = builder_span_metric(builder, STR(METRIC_OFF_CPU), 0);
	waits->wall_metric = builder_span_metric(builder, STR(METRIC_WALL), METRIC_DERIVED);
	waits->blocked_frame = builder_named_frame(builder, STR(BLOCKED_NAME), FRAME_MARKER);
	waits->preempted_frame = builder_named_frame(builder, STR(PREEMPTED_NAME), FRAME_MARKER);
}

static void add_part(const struct waits *waits, struct live_thread *thread, struct stack_handle stack,
		     int64_t until)
{
	if (until <= thread->waiting_since)
		return;
	struct raw_sample sample = {.time = until,
				    .weight = until - thread->waiting_since,
				    .metric = waits->off_cpu_metric,
				    .cpu = thread->waiting_cpu};
	uint32_t marker = thread->is_preempted ? waits->preempted_frame : waits->blocked_frame;
	resolver_add_at(waits->resolver, resolver_mark_stack(waits->resolver, stack, marker), &sample);
	resolver_repeat_sample(waits->resolver, waits->wall_metric, sample.weight);
	thread->waiting_since = until;
}

/* From its wakeup on, a thread waits only for a CPU. */
static void add_time(const struct waits *waits, struct live_thread *thread, int64_t now)
{
	if (!thread->is_waiting || now <= thread->waiting_since)
		return;
	struct raw_sample sample = thread_waiting_sample(thread);
	struct stack_handle stack = resolver_unwind(waits->resolver, &sample);
	if (!thread->is_preempted && thread->woken_at > thread->blocked_since && thread->woken_at <= now) {
		add_part(waits, thread, stack, thread->woken_at);
		thread->is_preempted = true;
	}
	add_part(waits, thread, stack, now);
}

void waits_keep_stack(struct live_thread *thread, struct record *stack)
{
	free(thread->waiting_stack);
	thread->waiting_stack = stack;
	thread->is_waiting = false;
}

void waits_switch(const struct waits *waits, struct live_thread *thread, const struct record *record)
{
	thread->has_switched = true;
	if (!(record->side_band.misc & PERF_RECORD_MISC_SWITCH_OUT)) {
		/* Its only wakeup came while it was still on its way off the CPU. */
		thread->is_preempted |= thread->woken_at && thread->woken_at <= thread->blocked_since;
		waits_end(waits, thread, record->time);
		return;
	}
	thread->is_waiting = true;
	thread->is_preempted = record->side_band.misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT;
	thread->waiting_since = thread->blocked_since = record->time;
	thread->waiting_cpu = record->cpu;
}

void waits_find_sleeper(struct live_thread *thread, int64_t time)
{
	if (thread->has_exited || thread->has_switched)
		return;
	waits_keep_stack(thread, running_sample_sleeper(thread->pid, thread->tid));
	thread->is_waiting = thread->waiting_stack;
	thread->is_preempted = false;
	thread->waiting_since = thread->blocked_since = time;
	thread->waiting_cpu = NO_CPU;
}

void waits_account(const struct waits *waits, struct threads *threads, int64_t begun_before, int64_t now)
{
	vec_foreach (thread, &threads->each)
		if (thread->waiting_since < begun_before)
			add_time(waits, thread, now);
}

void waits_end(const struct waits *waits, struct live_thread *thread, int64_t now)
{
	add_time(waits, thread, now);
	waits_keep_stack(thread, NULL);
	thread->woken_at = 0;
}

void waits_end_all(const struct waits *waits, struct threads *threads, int64_t now)
{
	vec_foreach (thread, &threads->each) {
		waits_end(waits, thread, now);
		thread->has_switched = false;
	}
}
