/* The kernel's accounts of CPU time, as time(1) and ps show them. */
#pragma once

#include "base/vec.h"

struct cpu_account {
	int64_t total_ns;
	int64_t user_ns, kernel_ns; /* coarser, so good only for their ratio */
};

/* Adds the time of these processes, with their threads and the children that they have waited for. */
void account_add_processes(struct cpu_account *account, const id_vec *pids);
/* Adds the time of the children that this process has waited for. */
void account_add_own_children(struct cpu_account *account);
/* Adds the time of a cgroup of version 2; nothing for one of version 1. */
void account_add_cgroup(struct cpu_account *account, const char *folder);
