#include "capture/recorder.h"

#include <elf.h>
#include <inttypes.h>
#include <linux/capability.h>
#include <sys/param.h>

#include "base/clock.h"
#include "capture/host/cpus.h"
#include "capture/host/permissions.h"
#include "capture/host/system.h"
#include "capture/setup.h"
#include "capture/stream/drain.h"
#include "capture/stream/feed.h"
#include "capture/target/running.h"

#define WORK_SLICE_NS (30 * NS_PER_MS)
#define LONG_WAIT_NS (400 * NS_PER_MS) /* a longer one reaches the profile in parts, before it has ended */

struct recorder {
	const struct target *target;
	struct builder *builder;
	struct setup setup;
	struct resolver *resolver;
	struct feed feed;
	struct drain *drain;
	bool is_sampling;
};

/* Without this, pids would name the wrong processes in /proc. */
static struct error *check_proc(void)
{
	char link[32];
	ssize_t len = readlink("/proc/self", link, sizeof link);
	uint64_t pid;
	if (len > 0 && str_to_u64((struct str){link, len}, &pid) && pid == (uint64_t)getpid())
		return NULL;
	return error_new("/proc is missing, or shows another PID namespace; mount this one's:\n"
			 "  unshare --mount-proc cairn record ...");
}

/* Changes from now on come as records, and are applied on top of what /proc shows. */
static void describe_running(struct recorder *recorder)
{
	taps_enable_tasks(&recorder->setup.taps);
	struct feed *feed = &recorder->feed;
	AUTO_VEC id_vec pids = {0};
	vec_foreach (process, &recorder->target->processes)
		vec_push(&pids, process->pid);
	feed->has_members = pids.len && recorder->setup.taps_whole_cpus;
	if (!pids.len)
		list_processes(&pids);
	size_t refused = 0;
	vec_foreach (pid, &pids) {
		feed_set_member(feed, (int32_t)*pid, true);
		refused += !running_describe((int32_t)*pid, recorder->resolver, &feed->threads);
	}
	if (refused)
		builder_warn(recorder->builder,
			     "no permission to read the mappings of %zu of the running processes, whose "
			     "stacks are cut short%s",
			     refused,
			     has_capability(CAP_SYS_PTRACE) ? "" : "; record with sudo or CAP_SYS_PTRACE");
}

static void warn_if_cores_lack(struct recorder *recorder, const char *event)
{
	AUTO_VEC id_vec lacking = {0};
	vec_foreach (ring, &recorder->setup.rings.each)
		if (cpus_allow(&recorder->target->cpus, ring->cpu) &&
		    !events_cover(&recorder->setup.events, event, ring->cpu))
			vec_push(&lacking, ring->cpu);
	if (!lacking.len)
		return;
	SCOPED(strbuf_deinit) struct strbuf list = {0};
	cpus_format(&lacking, &list);
	builder_warn(
		recorder->builder,
		"%s is not sampled on CPU%s %s, a kind of core that lacks it, so what ran there is missing; "
		"keep the program on the others with taskset, or choose another event",
		event, lacking.len > 1 ? "s" : "", strbuf_cstr(&list));
}

static void note_sampling(struct recorder *recorder, bool is_sampling)
{
	recorder->is_sampling = is_sampling;
	if (recorder->setup.bpf)
		bpf_engine_set_paused(recorder->setup.bpf, !is_sampling);
}

struct error *recorder_create(const struct recorder_options *options, const struct target *target,
			      struct builder *builder, struct recorder **result)
{
#ifndef __x86_64__
	return error_new("recording works on x86-64 only");
#endif
	TRY(check_proc());
	AUTO(recorder_destroy) struct recorder *recorder = xcalloc(1, sizeof *recorder);
	recorder->target = target;
	recorder->builder = builder;
	struct setup *setup = &recorder->setup;
	TRY(setup_init(setup, options, target));
	vec_foreach (event, &setup->events)
		warn_if_cores_lack(recorder, event->name);
	builder->profile->engine = builder_string(builder, setup->bpf ? STR("bpf") : STR("perf"));
	recorder->resolver = resolver_create(
		builder,
		&(struct resolver_options){.paths = &options->paths, .machine = EM_X86_64, .live = true});
	feed_init(&recorder->feed, builder, recorder->resolver, &setup->taps, setup->bpf);
	TRY(drain_create(&setup->rings, &setup->taps, setup->bpf, &recorder->drain));
	if (target->kind == TARGET_COMMAND)
		note_sampling(recorder, !options->delayed);
	else
		describe_running(recorder);
	*result = TAKE(recorder);
	return NULL;
}

void recorder_destroy(struct recorder *recorder)
{
	if (!recorder)
		return;
	drain_destroy(recorder->drain);
	feed_deinit(&recorder->feed);
	if (recorder->resolver)
		resolver_destroy(recorder->resolver);
	setup_deinit(&recorder->setup);
	free(recorder);
}

const char *recorder_describe(struct recorder *recorder)
{
	return strbuf_cstr(&recorder->setup.description);
}

int recorder_fd(const struct recorder *recorder)
{
	return drain_fd(recorder->drain);
}

void recorder_work(struct recorder *recorder)
{
	int64_t deadline = monotonic_ns() + WORK_SLICE_NS;
	uint64_t missed_joins = recorder->feed.missed_joins;
	for (struct record *record; monotonic_ns() < deadline && (record = drain_next(recorder->drain));)
		feed_record(&recorder->feed, record);
	if (recorder->feed.missed_joins > missed_joins)
		drain_hurry(recorder->drain);
}

/* Works through all that has happened until now, and gives that time. */
static int64_t catch_up(struct recorder *recorder)
{
	int64_t now = drain_catch_up(recorder->drain);
	for (struct record *record;
	     drain_reached(recorder->drain) < now && (record = drain_next(recorder->drain));)
		feed_record(&recorder->feed, record);
	return now;
}

static void find_sleepers(struct recorder *recorder)
{
	int64_t now = catch_up(recorder);
	SCOPED(map_deinit) struct map in_cgroup = {0};
	bool is_cgroup = recorder->target->kind == TARGET_CGROUP;
	if (is_cgroup)
		target_list_cgroup(recorder->target, &in_cgroup);
	vec_foreach (thread, &recorder->feed.threads.each)
		if (!is_cgroup || map_get(&in_cgroup, (uint32_t)thread->pid) != NO_ID)
			waits_find_sleeper(thread, now);
}

void recorder_resume(struct recorder *recorder)
{
	if (recorder->is_sampling)
		return;
	note_sampling(recorder, true);
	taps_set_sampling(&recorder->setup.taps, true);
	if (feed_has_waits(&recorder->feed))
		find_sleepers(recorder);
}

void recorder_pause(struct recorder *recorder)
{
	if (!recorder->is_sampling)
		return;
	taps_set_sampling(&recorder->setup.taps, false);
	note_sampling(recorder, false);
	int64_t now = catch_up(recorder);
	if (feed_has_waits(&recorder->feed))
		waits_end_all(&recorder->feed.waits, &recorder->feed.threads, now);
}

static void count_losses(struct recorder *recorder)
{
	const struct bpf_engine *bpf = recorder->setup.bpf;
	recorder->builder->profile->counters[COUNTER_LOST] =
		recorder->feed.lost + recorder->feed.lost_by_hardware + drain_dropped(recorder->drain) +
		(bpf ? bpf_engine_lost(bpf) : 0);
}

void recorder_flush(struct recorder *recorder)
{
	int64_t reached = drain_reached(recorder->drain);
	if (feed_has_waits(&recorder->feed))
		waits_account(&recorder->feed.waits, &recorder->feed.threads, reached - LONG_WAIT_NS,
			      reached);
	count_losses(recorder);
	resolver_flush(recorder->resolver);
}

void recorder_finish(struct recorder *recorder)
{
	recorder_pause(recorder);
	/* The kernel announces a loss only with the next record that fits, which may never come. */
	struct tap_totals totals = taps_read_totals(&recorder->setup.taps);
	recorder->feed.lost = MAX(recorder->feed.lost, totals.lost);
	count_losses(recorder);
	uint64_t *counters = recorder->builder->profile->counters;
	counters[COUNTER_ENABLED_NS] = totals.enabled_ns;
	counters[COUNTER_RUNNING_NS] = totals.running_ns;
	if (totals.lost_tasks)
		builder_warn(recorder->builder,
			     "%" PRIu64
			     " records of mappings and processes were lost, so some stacks may be cut short "
			     "or misnamed; lower -F",
			     totals.lost_tasks);
	resolver_finish(recorder->resolver);
}
