#include "capture/perf/totals.h"

#include <inttypes.h>
#include <sys/param.h>

/* The kernel announces a loss only with the next record that fits, which may never come. Before Linux 6.0
 * that is all there is, and it does not say what was lost: samples, which are the largest, most likely. */
void totals_count_losses(struct perf_handler *handler, bool may_be_unannounced)
{
	if (!may_be_unannounced && handler->announced_losses <= handler->lost_samples + handler->lost_records)
		return;
	uint64_t samples = 0, others = 0;
	vec_foreach (one, &handler->opened->each)
		*(event_of(handler->opened, one)->role == ROLE_SAMPLES ? &samples : &others) +=
			open_event_read(one).lost;
	handler->lost_records = others;
	handler->lost_samples = MAX(samples + others, handler->announced_losses) - others;
}

/* Per task, the kernel's count is the target's. Per CPU it is everybody's, and only losses can be told. */
static double share_of_cycles(const struct perf_handler *handler, const struct event *cycles)
{
	double counted = 0, samples = (double)handler->cpu_samples;
	if (cycles->on_whole_cpus)
		return samples / MAX(samples + (double)handler->lost_samples, 1);
	vec_foreach (one, &handler->opened->each)
		if (strcmp(event_of(handler->opened, one)->name, cycles->name) == 0)
			counted += (double)open_event_read(one).count;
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
	warn_if_rate_fell(handler);
	if (recording->bpf) {
		recording->builder->profile->counters[COUNTER_SKIPPED] =
			bpf_engine_skipped_ticks(recording->bpf);
		uint64_t skipped_hits = bpf_engine_skipped_hits(recording->bpf);
		recording->builder->profile->counters[COUNTER_LOST_EVENTS] +=
			skipped_hits - handler->skipped_hits;
		handler->skipped_hits = skipped_hits;
	}
	if (handler->cpu_event == NO_ID)
		return;
	const struct event *event = &handler->opened->events->data[handler->cpu_event];
	if (event_is_clock(event))
		recording->coverage = (struct coverage){.clock_ns = handler->cpu_weight};
	else
		recording->coverage = (struct coverage){.is_of_cycles = true,
							.throttled_ns = handler->throttled_ns,
							.cycles_share = share_of_cycles(handler, event)};
}
