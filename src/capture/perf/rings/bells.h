/*
 * Descriptors that become readable at each fork, exec and exit, so that the perf engine finds a short
 * process's files and command line while it lives. The rings that carry the records cannot do that: a ring
 * wakes its reader for all records or by its fill, and a wakeup for each mapping costs a program that maps
 * code often several times its own CPU time. The bpf engine is woken by its own program at each exec.
 */
#pragma once

#include "capture/perf/rings/rings.h"

struct bells {
	VEC(struct ring) each; /* of one page, which the kernel writes over and nobody reads */
};

/* For a process and all that it starts, or with pid -1 for all. A bell that cannot be had is done without. */
void bells_add(struct bells *bells, int32_t pid, const struct rings *rings);
void bells_deinit(struct bells *bells);
