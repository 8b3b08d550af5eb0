/* The table of runtimes, and their lives in processes. */
#pragma once

#include "runtimes/runtime.h"

/* It ends with NULL. */
extern const struct runtime *const runtimes[];

/* NULL unless the file holds a runtime. The caller frees it. */
struct runtime_file *runtime_recognize(struct image *image);

/* Copies `file`, and borrows `frames`. */
NEVER_NULL struct runtime_process *runtime_process_create(const struct runtime_file *file, uint64_t bias,
							  int32_t pid, struct script_frames *frames);
/* The same runtimes in a forked child. These two take a whole list, which may be NULL. */
struct runtime_process *runtime_process_fork(const struct runtime_process *parent, int32_t pid);
void runtime_process_destroy(struct runtime_process *process);
