#include "resolve/processes/processes.h"

#include <errno.h>
#include <signal.h>
#include <sys/param.h>

void processes_deinit(struct processes *processes)
{
	vec_foreach (process, &processes->all) {
		address_space_deinit(&process->space);
		runtime_process_destroy(process->runtimes);
	}
	vec_foreach (task, &processes->tasks)
		task_forget_stacks(task);
	vec_deinit(&processes->all);
	vec_deinit(&processes->tasks);
	map_deinit(&processes->by_pid);
	map_deinit(&processes->tasks_by_ids);
}

struct process *processes_get(struct processes *processes, int32_t pid)
{
	uint32_t *id = map_slot(&processes->by_pid, (uint32_t)pid);
	if (*id == NO_ID) {
		*id = (uint32_t)vec_push(
			&processes->all,
			(struct process){.pid = pid, .info = {pid, NO_PID, NO_TIME, NO_TIME, 0, 0}});
		processes_new_generation(processes, &vec_last(&processes->all));
	}
	return &processes->all.data[*id];
}

struct task *processes_task(struct processes *processes, int32_t pid, int32_t tid)
{
	uint32_t *id = map_slot(&processes->tasks_by_ids, id_pair((uint32_t)pid, (uint32_t)tid));
	if (*id == NO_ID) {
		const struct process *process = processes_get(processes, pid);
		*id = (uint32_t)vec_push(&processes->tasks,
					 (struct task){.process = (uint32_t)(process - processes->all.data)});
	}
	return &processes->tasks.data[*id];
}

static struct task *start_task(struct processes *processes, int32_t pid, int32_t tid, uint32_t name)
{
	struct task *task = processes_task(processes, pid, tid);
	processes->all.data[task->process].tasks += task->state == TASK_RECLAIMED;
	task->state = TASK_RUNNING;
	task->name = name;
	task->thread = 0;
	return task;
}

static void forget_mappings(struct processes *processes, struct process *process)
{
	address_space_deinit(&process->space);
	runtime_process_destroy(TAKE(process->runtimes));
	process->jit_module = 0;
	processes_new_generation(processes, process);
}

void processes_fork(struct processes *processes, int32_t parent_pid, int32_t parent_tid, int32_t pid,
		    int32_t tid)
{
	struct task forker = *processes_task(processes, parent_pid, parent_tid);
	const struct task *task = start_task(processes, pid, tid, forker.name);
	if (pid == parent_pid)
		return;
	const struct process *parent = &processes->all.data[forker.process];
	struct process *child = &processes->all.data[task->process];
	forget_mappings(processes, child);
	vec_append(&child->space.mappings, parent->space.mappings.data, parent->space.mappings.len);
	child->runtimes = runtime_process_fork(parent->runtimes, pid);
	child->name = forker.name ? forker.name : parent->name;
	child->is_in_exec = false;
	child->info = (struct process_info){pid,     parent_pid,	   NO_TIME,
					    NO_TIME, parent->info.command, parent->info.cgroup};
	child->entry = 0;
}

void processes_exec(struct processes *processes, int32_t pid)
{
	struct process *process = processes_get(processes, pid);
	forget_mappings(processes, process);
	process->is_in_exec = true;
	process->info.command = process->entry = 0;
}

void processes_rename(struct processes *processes, int32_t pid, int32_t tid, uint32_t name)
{
	const struct task *task = start_task(processes, pid, tid, name);
	struct process *process = &processes->all.data[task->process];
	if (pid == tid || !process->name)
		process->name = name;
}

static void reclaim(struct processes *processes, struct task *task)
{
	if (task->state != TASK_EXITED)
		return;
	task->state = TASK_RECLAIMED;
	task_forget_stacks(task);
	struct process *process = &processes->all.data[task->process];
	if (--process->tasks == 0)
		forget_mappings(processes, process);
}

void processes_exit(struct processes *processes, int32_t pid, int32_t tid)
{
	/* The main thread may never have been announced, and must still keep the process alive. */
	struct task *leader = processes_task(processes, pid, pid);
	if (leader->state == TASK_RECLAIMED && !leader->name && !leader->thread)
		start_task(processes, pid, pid, 0);

	struct task *task = processes_task(processes, pid, tid);
	processes->all.data[task->process].tasks += task->state == TASK_RECLAIMED;
	task->state = TASK_EXITED;
	uint32_t *oldest = &processes->exited[processes->exits % EXITS_REMEMBERED];
	if (processes->exits++ >= EXITS_REMEMBERED)
		reclaim(processes, &processes->tasks.data[*oldest]);
	*oldest = (uint32_t)(task - processes->tasks.data);
}

/* One that is missing may still have records under way, so it gets until the next time. */
static bool is_gone(struct process *process, bool live)
{
	if (process->pid <= 0)
		return false;
	bool was_missing = process->was_missing;
	process->was_missing = live && kill(process->pid, 0) < 0 && errno == ESRCH;
	return (!process->tasks && !process->space.mappings.len) || (was_missing && process->was_missing);
}

/* Gives the task's id in `kept`, or NO_ID. A main thread stays for as long as its process: see
 * processes_exit(). */
static uint32_t keep_task(struct processes *kept, struct task *task, uint64_t ids)
{
	uint32_t pid = (uint32_t)(ids >> 32), process = map_get(&kept->by_pid, pid);
	if (process == NO_ID || (task->state == TASK_RECLAIMED && pid != (uint32_t)ids)) {
		task_forget_stacks(task);
		return NO_ID;
	}
	task->process = process;
	return *map_slot(&kept->tasks_by_ids, ids) = (uint32_t)vec_push(&kept->tasks, *task);
}

void processes_drop_gone(struct processes *processes, bool live)
{
	struct processes kept = {0};
	vec_foreach (process, &processes->all) {
		if (is_gone(process, live)) {
			forget_mappings(processes, process);
			continue;
		}
		processes_new_generation(&kept, process);
		*map_slot(&kept.by_pid, (uint32_t)process->pid) = (uint32_t)vec_push(&kept.all, *process);
	}
	AUTO(free) uint32_t *new_ids = xcalloc(processes->tasks.len, sizeof *new_ids);
	vec_foreach (entry, &processes->tasks_by_ids.entries)
		new_ids[entry->value] = keep_task(&kept, &processes->tasks.data[entry->value], entry->key);
	for (size_t i = processes->exits - MIN(processes->exits, EXITS_REMEMBERED); i < processes->exits;
	     i++) {
		uint32_t task = new_ids[processes->exited[i % EXITS_REMEMBERED]];
		if (task != NO_ID)
			kept.exited[kept.exits++] = task;
	}
	processes->all.len = processes->tasks.len = 0;
	processes_deinit(processes);
	*processes = kept;
}
