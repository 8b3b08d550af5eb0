/*
 * The event source that fills the profile's table of processes: command lines, parents and cgroups.
 *
 * The bpf engine copies a command line within the exec, so no process is too short. The perf engine is woken
 * by the exec and reads /proc, which a process that ends within a millisecond or so may outrun.
 */
#pragma once

#include "capture/stream/source.h"

extern const struct event_source process_table_source;
