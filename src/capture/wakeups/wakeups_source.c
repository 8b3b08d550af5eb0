#include "capture/wakeups/wakeups_source.h"

#if CAIRN_BPF

#include <sys/param.h>

#include "base/clock.h"
#include "capture/bpf/engine.h"
#include "capture/bpf/protocol.h"
#include "capture/stream/kernel_path.h"
#include "capture/wakeups/locks.h"
#include "capture/wakeups/protocol.h"
#include "profile/waits.h"

#include "wakeup_probe.skel.h"

#define LONG_WAIT_NS (400 * NS_PER_MS) /* a longer one reaches the profile in parts */

struct wakeups {
	struct recording *recording;
	struct wakeup_probe *program;
	uint32_t metric, name_label, tid_label;
	uint32_t timer_frame, interrupt_frame, unknown_frame;
	int64_t cut_at; /* where the profile before this one ended */
	struct map kernel_addresses;
	struct locks locks;
};

static struct error *open_wakeups(struct recording *recording, void **state)
{
	if (!recording->options->off_cpu || !recording->bpf)
		return NULL;
	struct wakeups *wakeups = *state = xcalloc(1, sizeof *wakeups);
	struct builder *builder = recording->builder;
	struct profile *profile = builder->profile;
	/* Beside one clock, wall has the most samples, and would be shown but for lock-blame. */
	if (profile->metrics.len == 3 && !profile->preferred_metric)
		profile->preferred_metric = builder_string(builder, STR(METRIC_WALL));
	wakeups->recording = recording;
	wakeups->metric = builder_span_metric(builder, STR(METRIC_WAKER), METRIC_DERIVED);
	wakeups->name_label = builder_string(builder, STR(LABEL_WAKER));
	wakeups->tid_label = builder_string(builder, STR(LABEL_WAKER_TID));
	wakeups->timer_frame = builder_named_frame(builder, STR("[timer]"), FRAME_MARKER);
	wakeups->interrupt_frame = builder_named_frame(builder, STR("[interrupt]"), FRAME_MARKER);
	wakeups->unknown_frame = builder_named_frame(builder, STR("[unknown waker]"), FRAME_MARKER);
	locks_init(&wakeups->locks, recording);
	if (!(wakeups->program = wakeup_probe__open()))
		return error_errno("cannot open the BPF program for wakeups");
	TRY(bpf_engine_load(recording->bpf, wakeups->program->skeleton, &wakeups_source));
	return wakeup_probe__attach(wakeups->program) < 0 ? error_errno("cannot follow wakeups with BPF")
							  : NULL;
}

static void close_wakeups(void *state)
{
	struct wakeups *wakeups = state;
	wakeup_probe__destroy(wakeups->program);
	locks_deinit(&wakeups->locks);
	map_deinit(&wakeups->kernel_addresses);
	free(wakeups);
}

static struct kernel_path read_path(struct wakeups *wakeups, const struct record *record)
{
	return kernel_path_read(wakeups->recording->resolver, wakeups->recording->builder->profile,
				&wakeups->kernel_addresses, record->kernel);
}

/* Who woke a thread. */
struct waker {
	struct stack_handle stack;
	uint32_t name; /* a string; 0 unless it is a thread */
	bool is_in_futex;
};

static uint32_t outsider_frame(struct builder *builder, const struct wakeup *wakeup)
{
	AUTO(free)
	char *name =
		xasprintf("[%s %s]", wakeup->in_kernel_thread ? "kernel thread" : "process", wakeup->name);
	return builder_named_frame(builder, str_from(name), FRAME_MARKER);
}

static struct waker identify(struct wakeups *wakeups, const struct record *record,
			     const struct wakeup *wakeup, const struct live_thread *woken)
{
	struct recording *recording = wakeups->recording;
	struct kernel_path path = read_path(wakeups, record);
	struct raw_sample sample = {
		.pid = woken->pid, .tid = woken->tid, .time = record->time, .end = END_KERNEL_ONLY};
	struct waker waker = {0};
	if (!(path.activities & IN_WAKEUP)) {
		sample.root_marker =
			wakeups->unknown_frame; /* without the kernel's names, it may be an interrupt */
	} else if (path.activities & IN_TIMER) {
		sample.root_marker = wakeups->timer_frame;
	} else if ((path.activities & IN_INTERRUPT) || (!record->tid && wakeup->in_kernel_thread)) {
		sample.root_marker = wakeups->interrupt_frame;
		sample.kernel = path.chain;
	} else {
		waker.name = builder_string(recording->builder, str_from(wakeup->name));
		bool is_target = record->tid && recording_wants(recording, record->pid);
		if (is_target) {
			sample = (struct raw_sample){.pid = record->pid,
						     .tid = record->tid,
						     .time = record->time,
						     .kernel = path.chain,
						     .restores_tail_callers = true};
			record_lend_user_stack(record, &sample);
		} else {
			sample.root_marker = outsider_frame(recording->builder, wakeup);
		}
		waker.is_in_futex = sample.snapshot && (path.activities & IN_FUTEX);
	}
	waker.stack = resolver_unwind(recording->resolver, &sample);
	return waker;
}

static void add_waker(struct wakeups *wakeups, const struct record *record, const struct waker *waker,
		      const struct live_thread *woken)
{
	struct recording *recording = wakeups->recording;
	struct label labels[] = {label_text(wakeups->name_label, waker->name),
				 label_number(wakeups->tid_label, record->tid)};
	resolver_add_at(
		recording->resolver,
		resolver_lend_stack(recording->resolver, waker->stack, woken->pid, woken->tid),
		&(struct raw_sample){.time = record->time,
				     .weight = record->time -
					       MIN(MAX(woken->blocked_since, wakeups->cut_at), record->time),
				     .metric = wakeups->metric,
				     .cpu = record->cpu,
				     .labels = builder_labels(recording->builder, labels,
							      !waker->name  ? 0
							      : record->tid ? 2
									    : 1)});
}

static void handle(void *state, struct record **taken)
{
	struct wakeups *wakeups = state;
	const struct record *record = *taken;
	struct wakeup wakeup;
	if (record->payloads[PAYLOAD_OWN].len != sizeof wakeup)
		return;
	memcpy(&wakeup, record->payloads[PAYLOAD_OWN].ptr, sizeof wakeup);
	wakeup.name[sizeof wakeup.name - 1] = 0;
	struct live_thread *woken = threads_find(&wakeups->recording->threads, (int32_t)wakeup.woken_tid);
	if (!woken)
		return;
	bool ends_wait = woken->is_waiting && !woken->is_preempted && woken->woken_at <= woken->blocked_since;
	if (ends_wait || !woken->is_waiting)
		woken->woken_at = record->time;
	struct waker waker = identify(wakeups, record, &wakeup, woken);
	struct futex_call call;
	if (waker.is_in_futex && futex_call_read(&record->snapshot, &call))
		locks_release(&wakeups->locks, record->pid, &call, (struct holder){waker.stack, waker.name},
			      woken->tid, record->time);
	if (!ends_wait)
		return;
	locks_end_wait(&wakeups->locks, woken, record->time);
	add_waker(wakeups, record, &waker, woken);
}

static void observe(void *state, const struct record *record)
{
	struct wakeups *wakeups = state;
	const struct perf_record *side_band = &record->side_band;
	bool is_switch =
		side_band->type == PERF_RECORD_SWITCH || side_band->type == PERF_RECORD_SWITCH_CPU_WIDE;
	const struct live_thread *thread = record->kind == RECORD_SIDE_BAND && is_switch
						   ? threads_find(&wakeups->recording->threads, record->tid)
						   : NULL;
	if (!thread)
		return;
	if (!(side_band->misc & PERF_RECORD_MISC_SWITCH_OUT))
		locks_resume(&wakeups->locks, thread, record->time);
	else if (!(side_band->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT) && thread->waiting_stack &&
		 (read_path(wakeups, thread->waiting_stack).activities & IN_FUTEX))
		locks_begin_wait(&wakeups->locks, thread, record->time);
}

static void flush(void *state, int64_t reached)
{
	struct wakeups *wakeups = state;
	locks_account(&wakeups->locks, reached - LONG_WAIT_NS, reached);
}

static void settle(void *state, bool enabled, int64_t now)
{
	struct wakeups *wakeups = state;
	if (enabled)
		return;
	locks_settle(&wakeups->locks, now);
	locks_forget(&wakeups->locks);
}

static void cut(void *state, int64_t now)
{
	struct wakeups *wakeups = state;
	locks_settle(&wakeups->locks, now);
	wakeups->cut_at = now;
}

static void list_stacks(void *state, stack_handle_list *stacks)
{
	locks_list_stacks(&((struct wakeups *)state)->locks, stacks);
}

static void renew(void *state, const struct profile *old)
{
	locks_renew(&((struct wakeups *)state)->locks, old);
}

const struct event_source wakeups_source = {.open = open_wakeups,
					    .cut = cut,
					    .list_stacks = list_stacks,
					    .renew = renew,
					    .close = close_wakeups,
					    .handle = handle,
					    .observe = observe,
					    .settle = settle,
					    .flush = flush};

#else

static struct error *open_nothing(struct recording *recording, void **state)
{
	(void)recording, (void)state;
	return NULL;
}

const struct event_source wakeups_source = {.open = open_nothing};

#endif
