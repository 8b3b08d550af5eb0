/* What the user has asked a recorder for. */
#pragma once

#include "binary/locate/search_paths.h"
#include "capture/events/event.h"

enum engine { ENGINE_AUTO, ENGINE_BPF, ENGINE_PERF };
enum sampling_scope { SAMPLING_AUTO, SAMPLING_CPU, SAMPLING_TASK };

struct recorder_options {
	name_vec events;  /* none for the default */
	name_vec filters; /* for each of the first events: its filter, or NULL */
	struct sampling_rate rate;
	int engine;   /* enum engine */
	int sampling; /* enum sampling_scope */
	bool off_cpu, no_command_lines;
	name_vec calls, calls_in;   /* patterns of functions to probe; further binaries to look for them in */
	const char *const *command; /* for TARGET_COMMAND; ends with NULL */
	bool heap;
	uint64_t heap_interval; /* 0 for the default */
	bool is_leisurely; /* the samples are few and the recording long, so waking less often counts for more
			      than being prompt */
	struct search_paths paths;
	int32_t command_pid; /* for TARGET_COMMAND: a process that has yet to call exec */
	bool delayed;	     /* that exec does not start the sampling */
	const struct event_source *const *sources; /* ends with NULL; NULL for those of sources.c */
};
