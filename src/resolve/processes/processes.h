/* The processes and threads of a recording as they come and go. Zero-initialized is empty. */
#pragma once

#include "base/map.h"
#include "profile/profile.h"
#include "resolve/processes/address_space.h"
#include "resolve/stacks/stack_path.h"
#include "runtimes/runtimes.h"
#include "unwind/steps/trail.h"

/* Records from different CPUs arrive slightly out of order, so a thread's memory outlives this many exits. */
#define EXITS_REMEMBERED 128

struct process {
	int32_t pid;
	uint32_t name; /* a string of the profile */
	struct process_info info;
	uint32_t entry; /* the profile's copy of `info`, or 0 until one is needed */
	struct address_space space;
	/* Even, and not 0. It changes whenever a mapped address changes its meaning. */
	uint32_t generation;
	struct runtime_process *runtimes; /* a list */
	uint32_t jit_module;		  /* 0 while it has none */
	uint32_t tasks;			  /* that have not been reclaimed */
	bool is_in_exec;		  /* the registers are still those of the program before */
	bool was_missing;		  /* from this machine, when those that are gone were last dropped */
};

enum task_state { TASK_RECLAIMED, TASK_RUNNING, TASK_EXITED };

/* A thread. One entry serves all the threads that ever have its pid and tid. */
struct task {
	uint32_t process;
	uint32_t name;
	uint32_t thread; /* the profile's, or 0 until the next sample */
	enum task_state state;
	struct stack_path path;
	struct trail trail;
};

static inline void task_forget_stacks(struct task *task)
{
	vec_deinit(&task->path.steps);
	trail_deinit(&task->trail);
}

struct processes {
	VEC(struct process) all;
	VEC(struct task) tasks;
	struct map by_pid, tasks_by_ids;
	uint32_t last_generation;
	uint32_t exited[EXITS_REMEMBERED]; /* a ring of tasks */
	size_t exits;
};

void processes_deinit(struct processes *processes);

/* Frees the entries of the threads and processes that have gone, and numbers the generations anew. If `live`,
 * it also finds those whose exits were never reported. */
void processes_drop_gone(struct processes *processes, bool live);

/* Each makes the entry if there is none. It is valid until the next call to any function here. */
struct process *processes_get(struct processes *processes, int32_t pid);
struct task *processes_task(struct processes *processes, int32_t pid, int32_t tid);

void processes_fork(struct processes *processes, int32_t parent_pid, int32_t parent_tid, int32_t pid,
		    int32_t tid);
void processes_exec(struct processes *processes, int32_t pid);
void processes_rename(struct processes *processes, int32_t pid, int32_t tid, uint32_t name);
void processes_exit(struct processes *processes, int32_t pid, int32_t tid);

static inline void processes_new_generation(struct processes *processes, struct process *process)
{
	process->generation = processes->last_generation += 2;
}
