#include "capture/perf/affinity.h"

#include <errno.h>

#include "base/clock.h"

#define LEAST_INTERVAL_NS (10 * NS_PER_MS)
#define TIME_PER_LOOKING_TIME 200

static void admit_cpus_of(struct open_events *opened, int32_t tid)
{
	cpu_set_t allowed;
	if (sched_getaffinity(tid, sizeof allowed, &allowed) < 0) {
		if (errno == ESRCH)
			return;
		memset(&allowed, 0xff, sizeof allowed);
	}
	CPU_AND(&allowed, &allowed, &opened->left_out_cpus);
	for (uint32_t cpu = 0, left = CPU_COUNT(&allowed); left; cpu++) {
		if (CPU_ISSET(cpu, &allowed)) {
			open_events_admit_cpu(opened, cpu);
			left--;
		}
	}
}

void affinity_init(struct affinity *affinity, const struct recording *recording, struct open_events *opened)
{
	*affinity = (struct affinity){recording, opened, 0};
	if (!recording->has_members)
		return;
	vec_foreach (one, &opened->each)
		if (open_event_samples_whole_cpu(opened, one))
			CPU_SET(one->cpu, &opened->left_out_cpus);
	if (recording->target->kind == TARGET_COMMAND)
		admit_cpus_of(opened, recording->options->command_pid);
	affinity_look(affinity);
}

void affinity_note_record(const struct affinity *affinity, const struct record *record)
{
	if (CPU_ISSET(record->cpu, &affinity->opened->left_out_cpus) &&
	    recording_wants(affinity->recording, record->pid))
		open_events_admit_cpu(affinity->opened, record->cpu);
}

void affinity_look(struct affinity *affinity)
{
	struct open_events *opened = affinity->opened;
	if (!CPU_COUNT(&opened->left_out_cpus) || monotonic_ns() < affinity->next_look)
		return;
	int64_t start = clock_ns(CLOCK_THREAD_CPUTIME_ID);
	vec_foreach (thread, &affinity->recording->threads.each)
		if (!thread->has_exited && CPU_COUNT(&opened->left_out_cpus))
			admit_cpus_of(opened, thread->tid);
	int64_t spent = clock_ns(CLOCK_THREAD_CPUTIME_ID) - start;
	affinity->next_look = monotonic_ns() + LEAST_INTERVAL_NS + TIME_PER_LOOKING_TIME * spent;
}
