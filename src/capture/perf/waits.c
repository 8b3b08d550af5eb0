#include "capture/perf/waits.h"

#include "capture/target/running.h"

void waits_init(struct waits *waits, struct builder *builder, struct resolver *resolver)
{
	waits->resolver = resolver;
	waits->off_cpu_metric = builder_span_metric(builder, STR(METRIC_OFF_CPU), 0);
	waits->wall_metric = builder_span_metric(builder, STR(METRIC_WALL), METRIC_DERIVED);
	waits->blocked_frame = builder_named_frame(builder, STR("[blocked]"), FRAME_MARKER);
	waits->preempted_frame = builder_named_frame(builder, STR("[preempted]"), FRAME_MARKER);
}

/* If the stack was lost, the time still counts. */
static void add_time(const struct waits *waits, struct live_thread *thread, int64_t now)
{
	if (!thread->is_waiting || now <= thread->waiting_since)
		return;
	struct raw_sample sample = {.pid = thread->pid,
				    .tid = thread->tid,
				    .time = now,
				    .weight = now - thread->waiting_since,
				    .metric = waits->off_cpu_metric,
				    .cpu = thread->waiting_cpu,
				    .end = END_NO_USER_STACK,
				    .leaf_marker = thread->is_preempted ? waits->preempted_frame
									: waits->blocked_frame};
	if (thread->waiting_stack) {
		sample.kernel = thread->waiting_stack->kernel;
		record_lend_user_stack(thread->waiting_stack, &sample);
	}
	resolver_add_sample(waits->resolver, &sample);
	resolver_repeat_sample(waits->resolver, waits->wall_metric, sample.weight);
	thread->waiting_since = now;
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
		add_time(waits, thread, record->time);
		waits_keep_stack(thread, NULL);
		return;
	}
	thread->is_waiting = true;
	thread->is_preempted = record->side_band.misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT;
	thread->waiting_since = record->time;
	thread->waiting_cpu = record->cpu;
}

void waits_find_sleeper(struct live_thread *thread, int64_t time)
{
	if (thread->has_exited || thread->has_switched)
		return;
	waits_keep_stack(thread, running_sample_sleeper(thread->pid, thread->tid));
	thread->is_waiting = thread->waiting_stack;
	thread->is_preempted = false;
	thread->waiting_since = time;
	thread->waiting_cpu = NO_CPU;
}

void waits_account(const struct waits *waits, struct threads *threads, int64_t begun_before, int64_t now)
{
	vec_foreach (thread, &threads->each)
		if (thread->waiting_since < begun_before)
			add_time(waits, thread, now);
}

void waits_end_all(const struct waits *waits, struct threads *threads, int64_t now)
{
	vec_foreach (thread, &threads->each) {
		add_time(waits, thread, now);
		waits_keep_stack(thread, NULL);
		thread->has_switched = false;
	}
}
