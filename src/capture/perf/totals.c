#include "capture/perf/totals.h"

#include <inttypes.h>
#include <sys/param.h>

struct reading {
	uint64_t count, enabled_ns, running_ns;
	uint64_t lost; /* 0 before Linux 6.0 */
};

static struct reading read_event(const struct open_event *one)
{
	struct reading reading = {0};
	return read(one->fd, &reading, sizeof reading) < 0 ? (struct reading){0} : reading;
}

/* The kernel announces a loss only with the next record that fits, which may never come. Before Linux 6.0
 * that is all there is, and it does not say what was lost: samples, which are the largest, most likely. */
void totals_count_losses(struct perf_handler *handler, bool is_final)
{
	if (!is_final && handler->announced_losses <= handler->lost_samples + handler->lost_records)
		return;
	uint64_t samples = 0, others = 0;
	vec_foreach (one, &handler->opened->each)
		*(event_of(handler->opened, one)->role == ROLE_SAMPLES ? &samples : &others) +=
			read_event(one).lost;
	handler->lost_records = others;
	handler->lost_samples = MAX(samples + others, handler->announced_losses) - others;
}

/* A thread's event counts as enabled on whichever CPU the thread runs, but as running only on its own. So the
 * open events of one thread and name, which lie together, have one enabled time between them. */
static bool shares_enabled_time(const struct open_events *opened, const struct open_event *one)
{
	return one > opened->each.data && one->tid != ANY_THREAD && one->tid == one[-1].tid &&
	       strcmp(event_of(opened, one)->name, event_of(opened, one - 1)->name) == 0;
}

static void count_multiplexing(const struct open_events *opened, uint64_t *counters)
{
	uint64_t enabled_ns = 0, running_ns = 0;
	vec_foreach (one, &opened->each) {
		const struct event *event = event_of(opened, one);
		bool is_on_some_cpus =
			one->tid != ANY_THREAD && (opened->target->cpus.len || event->on_whole_cpus);
		if (!event_is_hardware(event) || is_on_some_cpus)
			continue;
		struct reading reading = read_event(one);
		running_ns += reading.running_ns;
		enabled_ns += shares_enabled_time(opened, one) ? 0 : reading.enabled_ns;
	}
	counters[COUNTER_ENABLED_NS] = enabled_ns;
	counters[COUNTER_RUNNING_NS] = MIN(running_ns, enabled_ns);
}

/* Per task, the kernel's count is the target's. Per CPU it is everybody's, and only losses can be told. */
static double share_of_cycles(const struct perf_handler *handler, const struct event *cycles)
{
	double counted = 0, samples = (double)handler->cpu_samples;
	if (cycles->on_whole_cpus)
		return samples / MAX(samples + (double)handler->lost_samples, 1);
	vec_foreach (one, &handler->opened->each)
		if (strcmp(event_of(handler->opened, one)->name, cycles->name) == 0)
			counted += (double)read_event(one).count;
	return MIN((double)handler->cpu_weight / MAX(counted, 1), 1);
}

static void warn_if_rate_fell(const struct perf_handler *handler)
{
	uint64_t most = max_sample_rate();
	vec_foreach (event, handler->opened->events)
		if (event->attr.freq && event->attr.sample_freq > most)
			builder_warn(handler->recording->builder,
				     "the kernel lowered its limit to %" PRIu64
				     " samples a second while recording, and held back the rest; lower -F, "
				     "or: sudo "
				     "sysctl kernel.perf_event_max_sample_rate=%" PRIu64,
				     most, 2 * (uint64_t)event->attr.sample_freq);
}

void totals_finish(struct perf_handler *handler)
{
	struct recording *recording = handler->recording;
	count_multiplexing(handler->opened, recording->builder->profile->counters);
	warn_if_rate_fell(handler);
	if (recording->bpf) {
		recording->builder->profile->counters[COUNTER_SKIPPED] =
			bpf_engine_skipped_ticks(recording->bpf);
		recording->builder->profile->counters[COUNTER_LOST_EVENTS] +=
			bpf_engine_skipped_hits(recording->bpf);
	}
	if (handler->cpu_event == NO_ID)
		return;
	const struct event *event = &handler->opened->events->data[handler->cpu_event];
	if (event_is_clock(event))
		recording->coverage = (struct coverage){.clock_ns = handler->cpu_weight};
	else
		recording->coverage = (struct coverage){.is_of_cycles = true,
							.cycles_share = share_of_cycles(handler, event)};
}
