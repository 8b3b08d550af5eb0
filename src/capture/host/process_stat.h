/* What /proc/PID/stat says of a process, and the family trees that follow from it. */
#pragma once

#include <stdbool.h>

#include "base/vec.h"

struct process_stat {
	int32_t parent;
	bool is_zombie, is_exiting; /* its main thread; a zombie is both */
	char name[16];
	int64_t start_ns;			      /* on CLOCK_BOOTTIME */
	int64_t user_ns, kernel_ns;		      /* in whole ticks, as the next two are */
	int64_t children_user_ns, children_kernel_ns; /* of those that it has waited for */
};

/* False if there is no such process. */
bool process_stat_read(int32_t pid, struct process_stat *stat);
/* Appends the present descendants of these processes, without this program and its own. */
void add_descendants(id_vec *pids);
