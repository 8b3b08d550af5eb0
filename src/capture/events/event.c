#include "capture/events/event.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/param.h>
#include <sys/syscall.h>

#include "base/clock.h"
#include "base/privilege.h"
#include "capture/events/probe_events.h"
#include "capture/host/host_cpu.h"
#include "capture/host/permissions.h"
#include "capture/host/system.h"

#define DETUNING 0.0103819 /* near no simple fraction */

enum { LEAST_CLOCK_PERIOD = 10000 };

struct perf_event_attr event_base_attr(void)
{
	return (struct perf_event_attr){
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_DUMMY,
		.size = sizeof(struct perf_event_attr),
		.sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU,
		.disabled = true,
		.exclude_kernel = true,
		.sample_id_all = true,
		.use_clockid = true,
		.clockid = CLOCK_MONOTONIC,
	};
}

int event_open(const struct perf_event_attr *attr, int pid, int cpu, unsigned long flags)
{
	WITH_PRIVILEGE(TO_SAMPLE);
	return (int)syscall(SYS_perf_event_open, attr, pid, cpu, -1, flags | PERF_FLAG_FD_CLOEXEC);
}

uint64_t max_sample_rate(void)
{
	return (uint64_t)read_number("/proc/sys/kernel/perf_event_max_sample_rate", INT32_MAX);
}

void event_deinit(struct event *event)
{
	free(event->name);
	vec_deinit(&event->cpus);
	tracepoint_fields_destroy(event->tracepoint.fields);
	free(event->tracepoint.filter);
	free(event->tracepoint.wildcard);
	probe_event_remove(event->tracepoint.own_probe);
}

bool event_is_clock(const struct event *event)
{
	return event->attr.type == PERF_TYPE_SOFTWARE && (event->attr.config == PERF_COUNT_SW_CPU_CLOCK ||
							  event->attr.config == PERF_COUNT_SW_TASK_CLOCK);
}

bool event_is_cycles(const struct event *event)
{
	return event->attr.type == PERF_TYPE_HARDWARE &&
	       (uint32_t)event->attr.config == PERF_COUNT_HW_CPU_CYCLES;
}

bool event_is_hardware(const struct event *event)
{
	return event->attr.type != PERF_TYPE_SOFTWARE && event->attr.type != PERF_TYPE_TRACEPOINT;
}

/* Tries it on this process. False with errno. Closing a tracepoint waits for the kernel's RCU, for tens of
 * milliseconds, so an event with the same rules stands in for it. */
static bool opens(const struct event *event)
{
	struct perf_event_attr attr = event->attr;
	if (attr.type == PERF_TYPE_TRACEPOINT) {
		attr.type = PERF_TYPE_SOFTWARE;
		attr.config = PERF_COUNT_SW_DUMMY;
	}
	int fd = event_open(&attr, 0, event->cpus.len ? (int)event->cpus.data[0] : -1, 0);
	return fd >= 0 && close(fd) == 0;
}

static struct error *explain_failure(const struct event *event)
{
	if (is_refusal(errno))
		return event->attr.exclude_kernel
			       ? permission_error(PARANOIA_FOR_USER, "use perf events")
			       : permission_error(PARANOIA_FOR_KERNEL,
						  "sample %s, which counts in the kernel", event->name);
	if (errno == ENOSYS)
		return error_new("this kernel or sandbox has no perf events (CONFIG_PERF_EVENTS)");
	if (event_is_hardware(event))
		return error_new("this machine has no counter that can sample %s; use -e cpu-clock\n"
				 "A virtual machine has counters only if its host passes them through.",
				 event->name);
	return error_errno("cannot sample %s", event->name);
}

static bool counts_only_in_kernel(const struct perf_event_attr *attr)
{
	return attr->type == PERF_TYPE_TRACEPOINT ||
	       (attr->type == PERF_TYPE_SOFTWARE && (attr->config == PERF_COUNT_SW_CONTEXT_SWITCHES ||
						     attr->config == PERF_COUNT_SW_CPU_MIGRATIONS));
}

struct error *event_negotiate(struct event *event)
{
	struct perf_event_attr *attr = &event->attr;
	bool opened = opens(event);
	if (!opened && is_refusal(errno) && !attr->exclude_user && !counts_only_in_kernel(attr)) {
		event->lost_kernel = !attr->exclude_kernel;
		attr->exclude_kernel = true;
		opened = opens(event);
	}
	if (!opened)
		return explain_failure(event);
	attr->read_format =
		PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING | PERF_FORMAT_LOST;
	if (!opens(event)) /* before Linux 6.0 */
		attr->read_format &= ~(uint64_t)PERF_FORMAT_LOST;
	return NULL;
}

struct error *event_set_rate(struct event *event, struct sampling_rate rate)
{
	struct perf_event_attr *attr = &event->attr;
	uint64_t most = max_sample_rate();
	if (rate.frequency > most)
		return error_new("the kernel allows %" PRIu64 " samples a second at most; lower -F, or:\n"
				 "  sudo sysctl kernel.perf_event_max_sample_rate=%" PRIu64,
				 most, rate.frequency);
	if (rate.period && rate.period < LEAST_CLOCK_PERIOD && event_is_clock(event))
		return error_usage("the period of %s is in nanoseconds, and must be at least %d", event->name,
				   LEAST_CLOCK_PERIOD);
	if (rate.period > INT64_MAX)
		return error_usage("the period is too large");
	attr->freq = !rate.period && attr->type != PERF_TYPE_TRACEPOINT;
	if (attr->freq) /* at the kernel's very limit, it would throttle */
		attr->sample_freq = rate.frequency ? rate.frequency : MIN(DEFAULT_FREQUENCY, (most + 1) / 2);
	else
		attr->sample_period = MAX(rate.period, 1);
	/* With this field and a fixed period, the kernel samples every software event, whatever the period.
	 */
	if (attr->freq || attr->sample_period == 1)
		attr->sample_type |= PERF_SAMPLE_PERIOD;
	return NULL;
}

/* arm64 kernels give it from Linux 6.1 on, where the CPU has SVE. */
static void ask_for_vector_length(struct event *event)
{
	if (!HOST_CPU.vector_length)
		return;
	event->attr.sample_regs_user |= UINT64_C(1) << HOST_CPU.vector_length;
	if (!opens(event))
		event->attr.sample_regs_user = HOST_CPU.perf_mask;
}

void event_set_stack_source(struct event *event, enum stack_source source, uint32_t copy_bytes)
{
	struct perf_event_attr *attr = &event->attr;
	event->stack_source = source;
	if (source == STACK_FROM_BPF)
		return;
	if (!attr->exclude_kernel) {
		attr->sample_type |= PERF_SAMPLE_CALLCHAIN;
		attr->exclude_callchain_user = true;
	}
	if (source == STACK_FROM_KERNEL_COPY) {
		attr->sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
		attr->sample_regs_user = HOST_CPU.perf_mask;
		attr->sample_stack_user = copy_bytes;
		ask_for_vector_length(event);
	}
}

/* A program whose rhythm is the clock's, such as one that works every millisecond under -F 1000, would be
 * sampled at the same point each time. So a clock runs one percent slow or fast, by CPU, and each sample
 * weighs its real period: the samples then sweep through any such rhythm ten times a second. */
struct perf_event_attr event_attr_on(const struct event *event, uint32_t cpu)
{
	struct perf_event_attr attr = event->attr;
	if (attr.freq && event_is_clock(event)) {
		double period = (double)NS_PER_SECOND / (double)attr.sample_freq *
				(cpu % 2 ? 1 - DETUNING : 1 + DETUNING);
		attr.freq = false;
		attr.sample_period = MAX((uint64_t)period, LEAST_CLOCK_PERIOD);
	}
	return attr;
}
