#include "capture/processes/left_out.h"

#include <sys/param.h>

#include "base/clock.h"
#include "capture/host/process_stat.h"
#include "capture/processes/accounts.h"

#define LEAST_WORK_NS (20 * NS_PER_MS)
#define LEAST_WORK_SHARE 0.05

struct left_out {
	struct recording *recording;
	id_vec family;	   /* the attached processes, then the descendants that they had at the start */
	int64_t family_ns; /* its time at the start */
};

static struct error *open_left_out(struct recording *recording, void **state)
{
	const struct target *target = recording->target;
	if (target->kind != TARGET_COMMAND && (target->kind != TARGET_PROCESSES || target->with_children))
		return NULL;
	struct left_out *left_out = *state = xcalloc(1, sizeof *left_out);
	left_out->recording = recording;
	if (target->kind == TARGET_COMMAND)
		return NULL;
	target_list_processes(target, &left_out->family);
	add_descendants(&left_out->family);
	recording->leaves_children_out = left_out->family.len > target->processes.len;
	return NULL;
}

static void close_left_out(void *state)
{
	struct left_out *left_out = state;
	vec_deinit(&left_out->family);
	free(left_out);
}

/* A child that ends leaves its time in its parent's account, so only the whole family's time is steady. */
static void set_enabled(void *state, bool enabled)
{
	struct left_out *left_out = state;
	struct cpu_account account = {0};
	if (left_out->recording->leaves_children_out)
		account_add_processes(&account, &left_out->family);
	left_out->family_ns += enabled ? -account.total_ns : account.total_ns;
}

static void add_pid(struct strbuf *list, uint32_t pid)
{
	strbuf_join(list, ",", "%u", pid);
}

static void warn_of_children(const struct left_out *left_out)
{
	struct builder *builder = left_out->recording->builder;
	const struct target *target = left_out->recording->target;
	int64_t recorded = (int64_t)builder->profile->cpu_time_ns, missed = left_out->family_ns - recorded;
	if (!recorded && target->cpus.len)
		return;
	if (missed < LEAST_WORK_NS || (double)missed < LEAST_WORK_SHARE * (double)left_out->family_ns)
		return;
	SCOPED(strbuf_deinit) struct strbuf pids = {0};
	vec_foreach (process, &target->processes)
		add_pid(&pids, (uint32_t)process->pid);
	size_t count = left_out->family.len - target->processes.len;
	builder_warn(
		builder,
		"%zu child process%s that ran before the recording began used %.2f s of CPU time, which is "
		"not in it; to record the children too: cairn record -p %s --children",
		count, count == 1 ? "" : "es", (double)missed / NS_PER_SECOND, strbuf_cstr(&pids));
}

/* Only the outermost of those left are named, as --children finds the rest. */
static void warn_of_daemons(const struct recording *recording)
{
	struct process_stat stat;
	if (process_stat_read(recording->options->command_pid, &stat))
		return; /* the recording ended first */
	AUTO_VEC id_vec alive = {0};
	threads_add_processes(&recording->threads, &alive);
	SCOPED(strbuf_deinit) struct strbuf pids = {0}, name = {0};
	size_t count = 0;
	vec_foreach (pid, &alive) {
		if (!process_stat_read((int32_t)*pid, &stat) || stat.is_zombie)
			continue;
		if (!count++)
			strbuf_add(&name, str_from(stat.name));
		if (!threads_find(&recording->threads, stat.parent))
			add_pid(&pids, *pid);
	}
	if (pids.len)
		builder_warn(
			recording->builder,
			"the command left %zu process%s running in the background (%s%s), and the recording "
			"ended with the command; to record %s: cairn record -p %s --children",
			count, count == 1 ? "" : "es", strbuf_cstr(&name), count == 1 ? "" : ", ...",
			count == 1 ? "it" : "them", strbuf_cstr(&pids));
}

static void finish(void *state)
{
	const struct left_out *left_out = state;
	if (left_out->recording->target->kind == TARGET_COMMAND)
		warn_of_daemons(left_out->recording);
	else if (left_out->recording->leaves_children_out)
		warn_of_children(left_out);
}

const struct event_source left_out_source = {
	.open = open_left_out, .close = close_left_out, .set_enabled = set_enabled, .finish = finish};
