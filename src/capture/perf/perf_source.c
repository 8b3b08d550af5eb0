#include "capture/perf/perf_source.h"

#include <linux/capability.h>

#include "base/clock.h"
#include "capture/events/events.h"
#include "capture/host/cpus.h"
#include "capture/host/permissions.h"
#include "capture/host/system.h"
#include "capture/perf/affinity.h"
#include "capture/perf/handler.h"
#include "capture/perf/kernel_records.h"
#include "capture/perf/multiplexing.h"
#include "capture/perf/repair.h"
#include "capture/perf/rings/ring_reading.h"
#include "capture/perf/setup.h"
#include "capture/perf/totals.h"
#include "capture/target/running.h"

#define LONG_WAIT_NS (400 * NS_PER_MS) /* a longer one reaches the profile in parts, before it has ended */

struct perf_state {
	struct recording *recording;
	struct setup setup;
	struct ring_reader rings, task_rings;
	struct kernel_reader reader;
	struct perf_handler handler;
	struct affinity affinity;
	struct multiplexing multiplexing;
	struct repair repair;
	bool starts_at_exec; /* the kernel enables the per-task events, the first time */
};

static void warn_if_cores_lack(const struct perf_state *perf, const char *event)
{
	AUTO_VEC id_vec lacking = {0};
	vec_foreach (ring, &perf->setup.rings.each)
		if (cpus_allow(&perf->recording->target->cpus, ring->cpu) &&
		    !events_cover(&perf->setup.events, event, ring->cpu))
			vec_push(&lacking, ring->cpu);
	if (!lacking.len)
		return;
	SCOPED(strbuf_deinit) struct strbuf list = {0};
	cpus_format(&lacking, &list);
	builder_warn(
		perf->recording->builder,
		"%s is not sampled on CPU%s %s, a kind of core that lacks it, so what ran there is missing; "
		"keep the program on the others with taskset, or choose another event",
		event, lacking.len > 1 ? "s" : "", strbuf_cstr(&list));
}

static struct error *open_perf(struct recording *recording, void **state)
{
	struct perf_state *perf = *state = xcalloc(1, sizeof *perf);
	perf->recording = recording;
	struct setup *setup = &perf->setup;
	setup->source = &perf_source;
	TRY(setup_init(setup, recording->options, recording->target));
	vec_foreach (event, &setup->events)
		warn_if_cores_lack(perf, event->name);
	recording->bpf = setup->bpf;
	setup_describe(setup, &recording->description);
	strbuf_add(&recording->remarks, strbuf_str(&setup->remarks));
	ring_reader_init(&perf->rings, &setup->rings, kernel_reader_inspect, &perf->reader);
	ring_reader_init(&perf->task_rings, &setup->task_rings, kernel_reader_inspect, &perf->reader);
	perf->reader.bystanders = &perf->handler.bystanders;
	perf->reader.opened = &setup->opened;
	perf->starts_at_exec = recording->target->kind == TARGET_COMMAND && !recording->options->delayed;
	perf_handler_init(&perf->handler, recording, &setup->opened);
	return NULL;
}

static void close_perf(void *state)
{
	struct perf_state *perf = state;
	multiplexing_deinit(&perf->multiplexing);
	perf_handler_deinit(&perf->handler);
	repair_deinit(&perf->repair);
	ring_reader_deinit(&perf->task_rings);
	ring_reader_deinit(&perf->rings);
	kernel_reader_deinit(&perf->reader);
	setup_deinit(&perf->setup);
	free(perf);
}

/* Changes from now on come as records, and are applied on top of what /proc shows. */
static void describe_running(struct perf_state *perf)
{
	struct recording *recording = perf->recording;
	AUTO_VEC id_vec pids = {0};
	target_list_processes(recording->target, &pids);
	recording->has_members = pids.len;
	vec_foreach (pid, &pids)
		perf_handler_add_member(&perf->handler, (int32_t)*pid);
	if (!pids.len)
		list_processes(&pids);
	size_t refused = 0;
	vec_foreach (pid, &pids)
		refused += !running_describe((int32_t)*pid, recording->resolver, &recording->threads);
	if (refused)
		builder_warn(recording->builder,
			     "no permission to read the mappings of %zu of the running processes, whose "
			     "stacks are cut short%s",
			     refused,
			     has_capability(CAP_SYS_PTRACE) ? "" : "; record with sudo or CAP_SYS_PTRACE");
}

/* Only events on whole CPUs tell of their exits, without which a pid could pass to a member unseen. */
static void find_bystanders(struct perf_state *perf)
{
	AUTO_VEC id_vec pids = {0};
	if (!perf->recording->bpf && vec_last(&perf->setup.events).on_whole_cpus)
		list_processes(&pids);
	vec_foreach (pid, &pids)
		bystanders_set(&perf->handler.bystanders, (int32_t)*pid,
			       !recording_wants(perf->recording, (int32_t)*pid));
}

static void start(void *state)
{
	struct perf_state *perf = state;
	struct recording *recording = perf->recording;
	open_events_enable_tasks(&perf->setup.opened);
	if (recording->target->kind == TARGET_COMMAND) {
		recording->has_members = true;
		perf->handler.awaits_exec = true;
		perf_handler_add_member(&perf->handler, recording->options->command_pid);
	} else {
		describe_running(perf);
	}
	find_bystanders(perf);
	repair_init(&perf->repair, &perf->handler);
	affinity_init(&perf->affinity, recording, &perf->setup.opened);
}

static void tick(void *state, int64_t reached)
{
	struct perf_state *perf = state;
	affinity_look(&perf->affinity);
	if (ring_reader_was_full(perf->setup.task_rings.each.len ? &perf->task_rings : &perf->rings))
		repair_note_loss(&perf->repair);
	repair_work(&perf->repair, reached);
}

static void list_fds(void *state, fd_vec *fds)
{
	const struct perf_state *perf = state;
	vec_foreach (ring, &perf->setup.rings.each)
		vec_push(fds, ring->fd);
	vec_foreach (ring, &perf->setup.task_rings.each)
		vec_push(fds, ring->fd);
	vec_foreach (bell, &perf->setup.bells.each)
		vec_push(fds, bell->fd);
}

static void read_rings(void *state, struct record_batch *batch)
{
	struct perf_state *perf = state;
	perf->reader.batch = batch;
	ring_reader_read(&perf->task_rings, kernel_reader_take, &perf->reader);
	ring_reader_read(&perf->rings, kernel_reader_take, &perf->reader);
}

static void rescue(void *state)
{
	struct perf_state *perf = state;
	ring_reader_rescue(&perf->task_rings);
	ring_reader_rescue(&perf->rings);
}

static void handle(void *state, struct record **record)
{
	struct perf_state *perf = state;
	affinity_note_record(&perf->affinity, *record);
	perf_handler_take(&perf->handler, record);
}

static void set_enabled(void *state, bool enabled)
{
	struct perf_state *perf = state;
	open_events_set_sampling(&perf->setup.opened, enabled, perf->starts_at_exec);
	perf->starts_at_exec = false;
}

static void find_sleepers(struct recording *recording, int64_t now)
{
	SCOPED(map_deinit) struct map in_cgroup = {0};
	bool is_cgroup = recording->target->kind == TARGET_CGROUP;
	if (is_cgroup)
		target_list_cgroup(recording->target, &in_cgroup);
	vec_foreach (thread, &recording->threads.each)
		if (!is_cgroup || map_get(&in_cgroup, (uint32_t)thread->pid) != NO_ID)
			waits_find_sleeper(thread, now);
}

static void settle(void *state, bool enabled, int64_t now)
{
	struct perf_state *perf = state;
	if (!perf_handler_has_waits(&perf->handler))
		return;
	if (enabled)
		find_sleepers(perf->recording, now);
	else
		waits_end_all(&perf->handler.waits, &perf->recording->threads, now);
}

static void flush(void *state, int64_t reached)
{
	struct perf_state *perf = state;
	multiplexing_scale(&perf->multiplexing, &perf->handler);
	if (perf_handler_has_waits(&perf->handler))
		waits_account(&perf->handler.waits, &perf->recording->threads, reached - LONG_WAIT_NS,
			      reached);
}

static void cut(void *state, int64_t now)
{
	struct perf_state *perf = state;
	if (perf_handler_has_waits(&perf->handler))
		waits_account(&perf->handler.waits, &perf->recording->threads, now, now);
	totals_finish(&perf->handler);
}

static void finish(void *state)
{
	struct perf_state *perf = state;
	totals_count_losses(&perf->handler, true);
	totals_finish(&perf->handler);
	multiplexing_scale(&perf->multiplexing, &perf->handler);
	multiplexing_warn(&perf->multiplexing, perf->recording->builder);
}

static uint64_t count_lost(void *state)
{
	struct perf_state *perf = state;
	totals_count_losses(&perf->handler, false);
	perf->recording->lost_records = perf->handler.lost_records;
	return perf->handler.lost_samples;
}

const struct event_source perf_source = {.open = open_perf,
					 .close = close_perf,
					 .start = start,
					 .list_fds = list_fds,
					 .read = read_rings,
					 .rescue = rescue,
					 .handle = handle,
					 .tick = tick,
					 .set_enabled = set_enabled,
					 .settle = settle,
					 .flush = flush,
					 .cut = cut,
					 .finish = finish,
					 .lost = count_lost};
