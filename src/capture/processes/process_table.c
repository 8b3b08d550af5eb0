#include "capture/processes/process_table.h"

#include <sys/param.h>

#include "base/clock.h"
#include "capture/host/process_stat.h"
#include "capture/host/system.h"
#include "capture/processes/cgroups.h"

#define EXEC_PATIENCE_NS NS_PER_SECOND

struct awaited_exec {
	int32_t pid;
	int64_t time;
};

struct process_table {
	struct recording *recording;
	struct cgroup_names cgroups;

	/* The drain thread's. The kernel announces an exec before the new program has its arguments. */
	VEC(struct awaited_exec) awaited;
	uint64_t next_order;
};

static struct error *open_table(struct recording *recording, void **state)
{
	struct process_table *table = *state = xcalloc(1, sizeof *table);
	table->recording = recording;
	return NULL;
}

static void close_table(void *state)
{
	struct process_table *table = state;
	cgroup_names_deinit(&table->cgroups);
	vec_deinit(&table->awaited);
	free(table);
}

/* `arguments` has a NUL after each. */
static void add_command(struct strbuf *command, struct str arguments)
{
	arguments = str_head(arguments, MOST_COMMAND_LINE_BYTES);
	while (arguments.len && !str_end(arguments)[-1])
		arguments.len--;
	for (size_t i = 0; i < arguments.len; i++)
		strbuf_add_char(command, (char)(arguments.ptr[i] ? arguments.ptr[i] : ' '));
}

static struct str find_cgroup(struct process_table *table, int32_t pid, uint64_t id, struct strbuf *text)
{
	struct str by_id = id ? cgroup_names_find(&table->cgroups, id) : STR("");
	if (by_id.len > 1)
		return by_id;
	read_text(text, "/proc/%d/cgroup", pid);
	return cgroup_choose_path(strbuf_str(text));
}

/* With a cgroup as the target all processes are heard of, but only the commands of its own may be kept. */
static bool may_keep_command(const struct recording *recording, struct str cgroup)
{
	const struct target *target = recording->target;
	return !recording->options->no_command_lines &&
	       (target->kind != TARGET_CGROUP || cgroup_is_within(cgroup, target->cgroup_path));
}

static void describe_running(struct process_table *table, int32_t pid, bool is_sampled)
{
	struct recording *recording = table->recording;
	struct process_stat stat;
	if (!process_stat_read(pid, &stat))
		return;
	SCOPED(strbuf_deinit) struct strbuf text = {0}, arguments = {0}, command = {0};
	struct str cgroup = find_cgroup(table, pid, 0, &text);
	if (is_sampled ? !recording->options->no_command_lines : may_keep_command(recording, cgroup))
		read_text(&arguments, "/proc/%d/cmdline", pid);
	add_command(&command, strbuf_str(&arguments));
	int64_t age = clock_ns(CLOCK_BOOTTIME) - stat.start_ns;
	resolver_describe_process(recording->resolver,
				  &(struct process_event){.pid = pid,
							  .parent_pid = stat.parent,
							  .start = MAX(recording_now(recording) - age, 0),
							  .command = strbuf_str(&command),
							  .cgroup = cgroup});
}

static void start(void *state)
{
	struct process_table *table = state;
	AUTO_VEC id_vec pids = {0};
	if (table->recording->target->kind == TARGET_COMMAND)
		vec_push(&pids, (uint32_t)table->recording->options->command_pid);
	threads_add_processes(&table->recording->threads, &pids);
	vec_foreach (pid, &pids)
		describe_running(table, (int32_t)*pid, false);
}

static bool is_exec(const struct record *record)
{
	return record->kind == RECORD_SIDE_BAND && record->side_band.type == PERF_RECORD_COMM &&
	       record->side_band.misc & PERF_RECORD_MISC_COMM_EXEC;
}

/* False if it is worth trying again. The record gets the time of the reading, so that it goes to whichever
 * program the process was running then. */
static bool read_arguments(const struct process_table *table, int32_t pid, struct record_batch *batch)
{
	SCOPED(strbuf_deinit) struct strbuf arguments = {0};
	int64_t now = recording_now(table->recording);
	if (!read_text(&arguments, "/proc/%d/cmdline", pid))
		return true;
	struct str kept = str_head(strbuf_str(&arguments), MOST_COMMAND_LINE_BYTES);
	struct record *record = kept.len ? record_batch_reserve_side_band(batch, kept.len) : NULL;
	if (record) {
		record->kind = RECORD_EXEC;
		record->time = now;
		record->pid = record->tid = pid;
		record_add_payload(record, PAYLOAD_ARGUMENTS, kept);
		record_batch_add(batch, record);
	}
	return kept.len;
}

/* The batch holds what the sources before this one have just read. */
static void read_execs(void *state, struct record_batch *batch)
{
	struct process_table *table = state;
	if (table->recording->bpf || table->recording->options->no_command_lines)
		return;
	vec_foreach (record, &batch->records)
		if ((*record)->order >= table->next_order && (*record)->pid && is_exec(*record))
			vec_push(&table->awaited, (struct awaited_exec){(*record)->pid, monotonic_ns()});
	for (size_t i = table->awaited.len; i-- > 0;) {
		struct awaited_exec *exec = &table->awaited.data[i];
		if (read_arguments(table, exec->pid, batch) || monotonic_ns() - exec->time > EXEC_PATIENCE_NS)
			*exec = vec_pop(&table->awaited);
	}
	table->next_order = batch->arrivals;
}

static void take_exec(struct process_table *table, const struct record *record)
{
	SCOPED(strbuf_deinit) struct strbuf text = {0}, command = {0};
	/* At a low rate few processes are ever sampled, and their first sample looks. */
	bool can_wait =
		table->recording->options->is_leisurely && table->recording->target->kind != TARGET_CGROUP;
	struct str cgroup = can_wait ? STR("") : find_cgroup(table, record->pid, record->cgroup_id, &text);
	if (may_keep_command(table->recording, cgroup))
		add_command(&command, record->payloads[PAYLOAD_ARGUMENTS]);
	/* In version 1, a process that is ending shows as "/". */
	resolver_describe_process(table->recording->resolver,
				  &(struct process_event){.pid = record->pid,
							  .command = strbuf_str(&command),
							  .cgroup = cgroup.len > 1 ? cgroup : STR("")});
}

/* Processes are moved between cgroups without a record, so a thread's first sample looks again. With the bpf
 * engine, so does any sample from another cgroup. */
static void take_sample(struct process_table *table, const struct record *record)
{
	struct recording *recording = table->recording;
	struct live_thread *thread = threads_find(&recording->threads, record->tid);
	if (!thread || (thread->is_sampled && (!record->cgroup_id || thread->cgroup_id == record->cgroup_id)))
		return;
	thread->is_sampled = true;
	thread->cgroup_id = record->cgroup_id;
	if (recording->target->kind == TARGET_CGROUP)
		describe_running(table, record->pid, true);
	SCOPED(strbuf_deinit) struct strbuf text = {0};
	struct str cgroup = find_cgroup(table, record->pid, record->cgroup_id, &text);
	if (cgroup.len > 1)
		resolver_describe_process(recording->resolver,
					  &(struct process_event){.pid = record->pid, .cgroup = cgroup});
}

static void observe(void *state, const struct record *record)
{
	struct process_table *table = state;
	if (record->kind == RECORD_EXEC && recording_wants(table->recording, record->pid))
		take_exec(table, record);
	else if (record->kind == RECORD_SAMPLE)
		take_sample(table, record);
}

static void handle(void *state, struct record **record)
{
	observe(state, *record);
}

const struct event_source process_table_source = {.open = open_table,
						  .close = close_table,
						  .start = start,
						  .read = read_execs,
						  .handle = handle,
						  .observe = observe};
