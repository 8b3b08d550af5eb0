/*
 * Whether each event counts per CPU or per task.
 *
 * A per-task event gives each new thread a whole period, so it never samples a short one, and a per-task
 * clock sets a timer at each context switch. A per-CPU event has neither fault, but needs privileges and
 * interrupts other programs too.
 */
#pragma once

#include "capture/options.h"
#include "capture/target/target.h"

/* Sets `on_whole_cpus` of each event, and raises the limit on open files to fit. */
struct error *scope_choose(event_vec *events, const struct recorder_options *options,
			   const struct target *target, size_t cpu_count);
