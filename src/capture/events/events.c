#include "capture/events/events.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <time.h>

#include "base/privilege.h"
#include "capture/events/event_encoding.h"
#include "capture/host/cpus.h"
#include "capture/host/host_cpu.h"
#include "capture/host/permissions.h"
#include "capture/host/system.h"

#define PMU_FOLDER "/sys/bus/event_source/devices"

enum { LEAST_CLOCK_PERIOD = 10000 };

static const char *const hybrid_pmus[] = {"cpu_core", "cpu_atom", "cpu_lowpower"};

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

static void event_deinit(struct event *event)
{
	free(event->name);
	vec_deinit(&event->cpus);
}

void events_deinit(event_vec *events)
{
	vec_foreach (event, events)
		event_deinit(event);
	vec_deinit(events);
}

bool events_cover(const event_vec *events, const char *name, uint32_t cpu)
{
	vec_foreach (event, events)
		if (strcmp(event->name, name) == 0 && cpus_allow(&event->cpus, cpu))
			return true;
	return false;
}

bool event_is_clock(const struct event *event)
{
	return event->attr.type == PERF_TYPE_SOFTWARE && (event->attr.config == PERF_COUNT_SW_CPU_CLOCK ||
							  event->attr.config == PERF_COUNT_SW_TASK_CLOCK);
}

bool event_is_hardware(const struct event *event)
{
	return event->attr.type != PERF_TYPE_SOFTWARE && event->attr.type != PERF_TYPE_TRACEPOINT;
}

/* Tries it on this process. False with errno. */
static bool opens(const struct event *event)
{
	int fd = event_open(&event->attr, 0, event->cpus.len ? (int)event->cpus.data[0] : -1, 0);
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

/* Asks for the least that will do, and then keeps each improvement that the kernel accepts. */
static struct error *negotiate(struct event *event)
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
	attr->build_id = event->role == ROLE_TASKS;
	if (attr->build_id && !opens(event)) /* before Linux 5.12 */
		attr->build_id = false;
	return NULL;
}

/* Takes a copy of the model, for the CPUs in `cpu_list` or, if that is empty, for all. */
static struct error *add(event_vec *events, const struct event *model, struct str cpu_list)
{
	SCOPED(event_deinit) struct event event = *model;
	event.name = xstrdup(model->name);
	cpus_parse(cpu_list, &event.cpus);
	TRY(negotiate(&event));
	vec_push(events, event);
	event = (struct event){0};
	return NULL;
}

/* A generic event goes to each kind of core that has it, and a model-specific one to its own. */
static struct error *add_on_each_pmu(event_vec *events, const struct event *model)
{
	bool generic = model->attr.type == PERF_TYPE_HARDWARE || model->attr.type == PERF_TYPE_HW_CACHE;
	size_t before = events->len;
	SCOPED(strbuf_deinit) struct strbuf cpus = {0};
	for (size_t i = 0; i < ARRAY_LEN(hybrid_pmus); i++) {
		AUTO(free) char *path = xasprintf(PMU_FOLDER "/%s/type", hybrid_pmus[i]);
		int64_t type = read_number(path, -1);
		if (type < 0 || (!generic && type != model->attr.type) ||
		    !read_text(&cpus, PMU_FOLDER "/%s/cpus", hybrid_pmus[i]) ||
		    !str_trim(strbuf_str(&cpus)).len)
			continue;
		struct event event = *model;
		if (generic)
			event.attr.config |= (uint64_t)type << PERF_PMU_TYPE_SHIFT;
		error_destroy(add(events, &event, strbuf_str(&cpus)));
	}
	return events->len > before ? NULL : add(events, model, STR(""));
}

static struct error *set_rate(struct event *event, struct sampling_rate rate)
{
	struct perf_event_attr *attr = &event->attr;
	uint64_t most = read_number("/proc/sys/kernel/perf_event_max_sample_rate", INT32_MAX);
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
	if (attr->freq)
		attr->sample_freq = rate.frequency ? rate.frequency : MIN(DEFAULT_FREQUENCY, most);
	else
		attr->sample_period = MAX(rate.period, 1);
	/* With this field and a fixed period, the kernel samples every software event, whatever the period.
	 */
	if (attr->freq || attr->sample_period == 1)
		attr->sample_type |= PERF_SAMPLE_PERIOD;
	return NULL;
}

/* Removes ":u", ":k" or ":uk", and perf's "p": a precise sample has the event's pc but the stack of the later
 * interrupt, and the two cannot be unwound together. */
static void take_modifiers(struct str *name, struct perf_event_attr *attr)
{
	attr->exclude_kernel = false;
	const char *colon = str_find_last_char(*name, ':');
	if (!colon || !colon[1] || colon[1 + strspn(colon + 1, "ukpP")])
		return;
	bool user = strchr(colon, 'u'), kernel = strchr(colon, 'k');
	attr->exclude_kernel = user && !kernel;
	attr->exclude_user = kernel && !user;
	*name = str_between(name->ptr, colon);
}

static struct error *add_named(event_vec *events, struct str given, struct sampling_rate rate)
{
	AUTO(free) char *full_name = xstrndup(given.ptr, given.len);
	vec_foreach (other, events)
		if (strcmp(other->name, full_name) == 0)
			return error_usage("the event %s is given twice", full_name);
	struct event event = {.name = full_name, .attr = event_base_attr()};
	struct str name = str_from(full_name);
	take_modifiers(&name, &event.attr);
	AUTO(free) char *bare_name = xstrndup(name.ptr, name.len);
	TRY(event_name_encode(bare_name, &event.attr));
	TRY(set_rate(&event, rate));
	event.attr.exclude_idle = event_is_clock(&event);
	return event_is_hardware(&event) ? add_on_each_pmu(events, &event) : add(events, &event, STR(""));
}

struct error *events_add(event_vec *events, const char *names, struct sampling_rate rate)
{
	struct str rest = str_from(names);
	do
		TRY(add_named(events, str_split(&rest, ','), rate));
	while (rest.len);
	return NULL;
}

struct error *events_add_default(event_vec *events, struct sampling_rate rate)
{
	AUTO(error_destroy) struct error *no_cycles = events_add(events, "cycles", rate);
	return no_cycles ? events_add(events, "cpu-clock", rate) : NULL;
}

struct error *events_add_waits(event_vec *events, struct sampling_rate rate)
{
	bool has_clock = false;
	vec_foreach (event, events)
		has_clock |= event_is_clock(event);
	if (!has_clock)
		TRY(events_add(events, "cpu-clock",
			       events->len ? (struct sampling_rate){rate.frequency, 0} : rate));
	struct event event = {.name = "off-cpu", .role = ROLE_WAITS, .attr = event_base_attr()};
	event.attr.config = PERF_COUNT_SW_CONTEXT_SWITCHES;
	event.attr.sample_period = 1;
	event.attr.exclude_kernel = false;
	event.attr.context_switch = true;
	return add(events, &event, STR(""));
}

struct error *events_add_tasks(event_vec *events)
{
	struct event event = {.name = "mappings",
			      .role = ROLE_TASKS,
			      .stack_source = STACK_NOT_TAKEN,
			      .attr = event_base_attr()};
	event.attr.mmap = event.attr.mmap2 = event.attr.comm = event.attr.comm_exec = event.attr.task = true;
	return add(events, &event, STR(""));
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
