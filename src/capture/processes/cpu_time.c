#include "capture/processes/cpu_time.h"

#include <sys/param.h>

#include "capture/processes/accounts.h"
#include "capture/processes/task_clock.h"

struct reading {
	struct cpu_account account;
	struct task_clock_reading clock;
};

struct cpu_time {
	struct recording *recording;
	struct task_clock clock;
	bool is_enabled;
	struct reading at_resume;
	struct cpu_account used;
};

static struct error *open_cpu_time(struct recording *recording, void **state)
{
	if (recording->target->kind == TARGET_MACHINE || recording->target->cpus.len)
		return NULL;
	struct cpu_time *time = *state = xcalloc(1, sizeof *time);
	time->recording = recording;
	task_clock_init(&time->clock, recording);
	return NULL;
}

static void close_cpu_time(void *state)
{
	struct cpu_time *time = state;
	task_clock_deinit(&time->clock);
	free(time);
}

static struct reading take_reading(const struct cpu_time *time)
{
	const struct recording *recording = time->recording;
	struct reading reading = {0};
	if (recording->target->kind == TARGET_CGROUP) {
		account_add_cgroup(&reading.account, recording->target->cgroup_path);
		return reading;
	}
	AUTO_VEC id_vec pids = {0};
	if (recording->target->kind == TARGET_COMMAND) {
		account_add_own_children(&reading.account);
		vec_push(&pids, (uint32_t)recording->options->command_pid);
	}
	threads_add_processes(&recording->threads, &pids);
	account_add_processes(&reading.account, &pids);
	reading.clock = task_clock_read(&time->clock, &pids);
	return reading;
}

static void set_enabled(void *state, bool enabled)
{
	struct cpu_time *time = state;
	const struct reading now = take_reading(time), *then = &time->at_resume;
	time->is_enabled = enabled;
	if (enabled) {
		time->at_resume = now;
		return;
	}
	/* A child that is not recorded enters its parent's account as it ends. */
	bool has_true_accounts = !time->recording->leaves_children_out || !task_clock_works(&time->clock);
	int64_t accounted = has_true_accounts ? now.account.total_ns - then->account.total_ns : 0;
	time->used.total_ns += MAX(accounted, task_clock_between(&then->clock, &now.clock));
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

static void cut(void *state, int64_t now)
{
	(void)now;
	struct cpu_time so_far = *(const struct cpu_time *)state;
	if (so_far.is_enabled)
		set_enabled(&so_far, false);
	finish(&so_far);
}

const struct event_source cpu_time_source = {.open = open_cpu_time,
					     .close = close_cpu_time,
					     .set_enabled = set_enabled,
					     .cut = cut,
					     .finish = finish};
