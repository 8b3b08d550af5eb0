#include "capture/processes/cpu_time.h"

#include <errno.h>
#include <sys/param.h>
#include <sys/resource.h>

#include "capture/host/system.h"
#include "capture/processes/accounts.h"

enum { SPARE_FILES = 256 };

struct reading {
	struct cpu_account account;
	int64_t counted_ns;
	int64_t busy_ticks, stolen_ticks; /* of the whole machine */
};

struct cpu_time {
	struct recording *recording;
	fd_vec counters; /* of task-clock, one for each thread at the start and all that it starts */
	struct reading at_resume;
	struct cpu_account used;
};

static void close_counters(struct cpu_time *time)
{
	vec_foreach (fd, &time->counters)
		close(*fd);
	vec_deinit(&time->counters);
}

/* Where the files would run short, the accounts must do alone. */
static void open_counters(struct cpu_time *time, const id_vec *pids)
{
	struct perf_event_attr attr = {.type = PERF_TYPE_SOFTWARE,
				       .config = PERF_COUNT_SW_TASK_CLOCK,
				       .size = sizeof attr,
				       .inherit = true,
				       .exclude_kernel =
					       true}; /* which anyone may ask for, and a count ignores */
	struct rlimit files;
	getrlimit(RLIMIT_NOFILE, &files);
	AUTO_VEC id_vec tids = {0};
	vec_foreach (pid, pids) {
		list_threads((int32_t)*pid, &tids);
		vec_foreach (tid, &tids) {
			int fd = event_open(&attr, (int)*tid, -1, 0);
			if (fd >= 0)
				vec_push(&time->counters, fd);
			if (fd < 0 ? errno == EMFILE
				   : (rlim_t)fd + MIN(SPARE_FILES, files.rlim_cur / 2) > files.rlim_cur) {
				close_counters(time);
				return;
			}
		}
	}
}

static struct error *open_cpu_time(struct recording *recording, void **state)
{
	const struct target *target = recording->target;
	if (target->kind == TARGET_MACHINE || target->cpus.len)
		return NULL;
	struct cpu_time *time = *state = xcalloc(1, sizeof *time);
	time->recording = recording;
	AUTO_VEC id_vec pids = {0};
	if (target->kind == TARGET_COMMAND)
		vec_push(&pids, (uint32_t)recording->options->command_pid);
	else
		target_list_processes(target, &pids);
	open_counters(time, &pids);
	return NULL;
}

static void close_cpu_time(void *state)
{
	close_counters(state);
	free(state);
}

/* "cpu  user nice system idle iowait irq softirq steal" */
static void read_machine(struct reading *reading)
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

static void read_accounts(const struct recording *recording, struct cpu_account *account)
{
	if (recording->target->kind == TARGET_CGROUP) {
		account_add_cgroup(account, recording->target->cgroup_path);
		return;
	}
	bool is_command = recording->target->kind == TARGET_COMMAND;
	AUTO_VEC id_vec pids = {0};
	if (is_command) {
		account_add_own_children(account);
		vec_push(&pids, (uint32_t)recording->options->command_pid);
	}
	threads_add_processes(&recording->threads, &pids);
	account_add_processes(account, &pids);
}

static struct reading take_reading(const struct cpu_time *time)
{
	struct reading reading = {0};
	vec_foreach (fd, &time->counters) {
		int64_t count;
		reading.counted_ns += read(*fd, &count, sizeof count) == sizeof count ? count : 0;
	}
	read_accounts(time->recording, &reading.account);
	read_machine(&reading);
	return reading;
}

/* A counter runs on while a hypervisor has taken the CPU away, but the accounts and the samples do not. */
static int64_t counted_between(const struct reading *from, const struct reading *to)
{
	double busy = (double)(to->busy_ticks - from->busy_ticks);
	double stolen = busy > 0 ? (double)(to->stolen_ticks - from->stolen_ticks) / busy : 0;
	return (int64_t)((double)(to->counted_ns - from->counted_ns) * (1 - stolen));
}

static void set_enabled(void *state, bool enabled)
{
	struct cpu_time *time = state;
	const struct reading now = take_reading(time), *then = &time->at_resume;
	if (enabled) {
		time->at_resume = now;
		return;
	}
	/* A child that is not recorded enters its parent's account as it ends. */
	bool has_true_accounts = !time->recording->leaves_children_out || !time->counters.len;
	int64_t accounted = has_true_accounts ? now.account.total_ns - then->account.total_ns : 0;
	time->used.total_ns += MAX(accounted, counted_between(then, &now));
	time->used.user_ns += MAX(now.account.user_ns - then->account.user_ns, 0);
	time->used.kernel_ns += MAX(now.account.kernel_ns - then->account.kernel_ns, 0);
}

/* Samples of cycles have no time of their own, so they get their share of what could be sampled. */
static uint64_t sampled_ns(const struct cpu_time *time)
{
	const struct coverage *coverage = &time->recording->coverage;
	if (!coverage->is_of_cycles)
		return coverage->clock_ns;
	const struct cpu_account *used = &time->used;
	double split = (double)(used->user_ns + used->kernel_ns);
	bool lacks_kernel = time->recording->builder->profile->user_only && split > 0;
	double counted_ns = MAX((double)used->total_ns - (double)coverage->throttled_ns, 0);
	return (uint64_t)(counted_ns * coverage->cycles_share *
			  (lacks_kernel ? (double)used->user_ns / split : 1));
}

static void finish(void *state)
{
	const struct cpu_time *time = state;
	struct profile *profile = time->recording->builder->profile;
	profile->cpu_time_ns = (uint64_t)time->used.total_ns;
	profile->counters[COUNTER_SAMPLED_NS] = sampled_ns(time);
}

const struct event_source cpu_time_source = {
	.open = open_cpu_time, .close = close_cpu_time, .set_enabled = set_enabled, .finish = finish};
