#include "capture/perf/multiplexing.h"

#include <sys/param.h>

/* Each read interrupts a CPU. Beyond this many, the threads that were read stand for the rest. */
#define MOST_READS 4096
/* The events are read one after another while they run, so their times never agree exactly. */
#define LEAST_FACTOR 1.02

void multiplexing_deinit(struct multiplexing *multiplexing)
{
	vec_deinit(&multiplexing->scaled);
}

/* A thread's event counts as enabled on whichever CPU the thread runs, but as running only on its own. So the
 * open events of one thread and metric, which lie together, have one enabled time between them. */
static size_t sharing_enabled_time(const struct perf_handler *handler, const struct open_event *first)
{
	const struct open_event *end = handler->opened->each.data + handler->opened->each.len,
				*next = first + 1;
	while (first->tid != ANY_THREAD && next < end && next->tid == first->tid &&
	       handler->metrics.data[next->event] == handler->metrics.data[first->event])
		next++;
	return (size_t)(next - first);
}

/* Adds to the times of each metric. */
static void read_times(const struct perf_handler *handler, struct event_times *times)
{
	const struct open_events *opened = handler->opened;
	for (size_t at = 0, count, reads = 0; at < opened->each.len && reads < MOST_READS; at += count) {
		const struct open_event *first = &opened->each.data[at];
		const struct event *event = event_of(opened, first);
		count = sharing_enabled_time(handler, first);
		bool misses_cpus = first->tid != ANY_THREAD && count < opened->rings->each.len;
		if (!event_is_hardware(event) || event->role != ROLE_SAMPLES || misses_cpus)
			continue;
		struct event_times *sum = &times[handler->metrics.data[first->event]];
		for (size_t i = 0; i < count; i++, reads++) {
			struct event_reading reading = open_event_read(first + i);
			sum->enabled_ns += i ? 0 : reading.enabled_ns;
			sum->running_ns += reading.running_ns;
		}
	}
}

static double factor_of(struct event_times times)
{
	double factor = (double)times.enabled_ns / (double)times.running_ns;
	return times.running_ns && factor >= LEAST_FACTOR ? factor : 1;
}

void multiplexing_scale(struct multiplexing *multiplexing, const struct perf_handler *handler)
{
	struct profile *profile = handler->recording->builder->profile;
	vec_resize(&multiplexing->scaled, profile->metrics.len, 0);
	AUTO(free) struct event_times *times = xcalloc(profile->metrics.len + 1, sizeof *times);
	read_times(handler, times);
	struct event_times all = {0};
	for (uint32_t metric = 0; metric < profile->metrics.len; metric++) {
		struct event_times now = times[metric], *before = &multiplexing->scaled.data[metric];
		all.enabled_ns += now.enabled_ns;
		all.running_ns += factor_of(now) > 1 || !now.running_ns ? now.running_ns : now.enabled_ns;
		/* A span without a counter has no samples, so those of the next stand for it too. */
		if (now.running_ns <= before->running_ns || now.enabled_ns < before->enabled_ns)
			continue;
		double factor = factor_of((struct event_times){now.enabled_ns - before->enabled_ns,
							       now.running_ns - before->running_ns});
		if (factor > 1 && factor_of(now) > 1)
			resolver_scale_waiting(handler->recording->resolver, metric, factor);
		*before = now;
	}
	profile->counters[COUNTER_ENABLED_NS] = all.enabled_ns;
	profile->counters[COUNTER_RUNNING_NS] = all.running_ns;
}

void multiplexing_warn(const struct multiplexing *multiplexing, struct builder *builder)
{
	const struct profile *profile = builder->profile;
	SCOPED(strbuf_deinit) struct strbuf events = {0};
	for (size_t metric = 0; metric < multiplexing->scaled.len; metric++) {
		double factor = factor_of(multiplexing->scaled.data[metric]);
		if (factor > 1)
			strbuf_join(&events, ", ", "%s (%.0f%%)",
				    profile_string(profile, profile->metrics.data[metric].name),
				    100 / factor);
	}
	if (events.len)
		builder_warn(builder,
			     "these events were multiplexed, and had a counter for only part of the time: "
			     "%s. Their "
			     "weights are scaled up to the whole, so they are estimates; record fewer events "
			     "at once",
			     strbuf_cstr(&events));
}
