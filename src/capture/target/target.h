/* What to record: a command, running processes, a cgroup or the whole machine, on all CPUs or on some. */
#pragma once

#include "base/error.h"
#include "base/map.h"

enum target_kind { TARGET_COMMAND, TARGET_PROCESSES, TARGET_CGROUP, TARGET_MACHINE };

/* As the user wrote them. With no pids, no cgroup and not `machine`, the target is the command, or without a
 * command all that runs on `cpus`. */
struct target_options {
	name_vec pids; /* each may be a list with commas */
	const char *cgroup, *cpus;
	bool machine, children;
	bool has_command;
};

struct target_process {
	int32_t pid;
	int fd; /* readable once it has ended; -1 where the kernel offers none */
};

struct target {
	enum target_kind kind;
	VEC(struct target_process) processes;
	bool with_children; /* also the descendants that they have already */
	char *cgroup_path;
	int cgroup_fd;
	id_vec cpus; /* empty for all */
};

struct error *target_init(struct target *target, const struct target_options *options);
void target_deinit(struct target *target);

/* Replaces `pids` by the processes to attach to, as they are now. */
void target_list_processes(const struct target *target, id_vec *pids);
/* Whether it may hold processes of users other than this one. */
bool target_has_other_users(const struct target *target, uint32_t uid);
/* Whether all the processes that were attached to have ended. */
bool target_has_ended(const struct target *target);
/* Adds the processes that the cgroup and those below it hold now, as keys. */
void target_list_cgroup(const struct target *target, struct map *pids);
