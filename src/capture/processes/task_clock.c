#include "capture/processes/task_clock.h"

#include <errno.h>
#include <sys/param.h>
#include <sys/resource.h>

#include "capture/bpf/engine.h"
#include "capture/host/process_stat.h"
#include "capture/host/system.h"

enum { SPARE_FILES = 256 };

void task_clock_deinit(struct task_clock *clock)
{
	vec_foreach (fd, &clock->counters)
		close(*fd);
	vec_deinit(&clock->counters);
}

/* Anyone may ask to exclude the kernel, and a count ignores that. */
static void open_counters(struct task_clock *clock, const id_vec *pids)
{
	struct perf_event_attr attr = {.type = PERF_TYPE_SOFTWARE,
				       .config = PERF_COUNT_SW_TASK_CLOCK,
				       .size = sizeof attr,
				       .inherit = true,
				       .exclude_kernel = true};
	struct rlimit files;
	getrlimit(RLIMIT_NOFILE, &files);
	AUTO_VEC id_vec tids = {0};
	vec_foreach (pid, pids) {
		list_threads((int32_t)*pid, &tids);
		vec_foreach (tid, &tids) {
			int fd = event_open(&attr, (int)*tid, -1, 0);
			if (fd >= 0)
				vec_push(&clock->counters, fd);
			if (fd < 0 ? errno == EMFILE
				   : (rlim_t)fd + MIN(SPARE_FILES, files.rlim_cur / 2) > files.rlim_cur) {
				task_clock_deinit(clock);
				return;
			}
		}
	}
}

void task_clock_init(struct task_clock *clock, const struct recording *recording)
{
	*clock = (struct task_clock){.recording = recording};
	if (recording->target->kind == TARGET_CGROUP)
		return;
	clock->uses_bpf = recording->bpf && access("/proc/self/schedstat", R_OK) == 0;
	if (clock->uses_bpf)
		return;
	AUTO_VEC id_vec pids = {0};
	target_list_processes(recording->target, &pids);
	if (recording->target->kind == TARGET_COMMAND)
		vec_push(&pids, (uint32_t)recording->options->command_pid);
	open_counters(clock, &pids);
}

bool task_clock_works(const struct task_clock *clock)
{
	return clock->uses_bpf || clock->counters.len;
}

/* "cpu  user nice system idle iowait irq softirq steal" */
static void read_machine(struct task_clock_reading *reading)
{
	enum { IDLE = 3, IOWAIT, STEAL = 7 };
	SCOPED(strbuf_deinit) struct strbuf text = {0};
	read_text(&text, "/proc/stat");
	struct str fields = text_field(strbuf_str(&text), STR("cpu "));
	int64_t ticks = 0;
	for (int i = 0; i <= STEAL && str_to_i64(str_next_word(&fields), &ticks); i++) {
		reading->busy_ticks += i == IDLE || i == IOWAIT ? 0 : ticks;
		reading->stolen_ticks = i == STEAL ? ticks : 0;
	}
}

/* A main thread that has exited stays listed, but is among those that BPF has added up. */
static int64_t live_threads_ns(int32_t pid)
{
	struct process_stat stat;
	if (!process_stat_read(pid, &stat))
		return 0;
	AUTO_VEC id_vec tids = {0};
	list_threads(pid, &tids);
	SCOPED(strbuf_deinit) struct strbuf text = {0};
	int64_t sum = 0, ns;
	vec_foreach (tid, &tids) {
		read_text(&text, "/proc/%d/task/%u/schedstat", pid, *tid);
		struct str fields = strbuf_str(&text);
		if (!(stat.is_exiting && *tid == (uint32_t)pid) && str_to_i64(str_next_word(&fields), &ns))
			sum += ns;
	}
	return sum;
}

struct task_clock_reading task_clock_read(const struct task_clock *clock, const id_vec *pids)
{
	struct task_clock_reading reading = {0};
	if (clock->uses_bpf) {
		reading.ns = (int64_t)bpf_engine_ended_ns(clock->recording->bpf);
		vec_foreach (pid, pids)
			reading.ns += live_threads_ns((int32_t)*pid);
		return reading;
	}
	vec_foreach (fd, &clock->counters) {
		int64_t count;
		reading.ns += read(*fd, &count, sizeof count) == sizeof count ? count : 0;
	}
	read_machine(&reading);
	return reading;
}

/* A counter runs on while a hypervisor has taken the CPU away, but the accounts and the samples do not. */
int64_t task_clock_between(const struct task_clock_reading *from, const struct task_clock_reading *to)
{
	double busy = (double)(to->busy_ticks - from->busy_ticks);
	double stolen = busy > 0 ? (double)(to->stolen_ticks - from->stolen_ticks) / busy : 0;
	return (int64_t)((double)(to->ns - from->ns) * (1 - stolen));
}
