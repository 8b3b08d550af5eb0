/* Chooses the events and the engine for a recording, and opens all that the kernel has to provide. */
#pragma once

#include "capture/perf/taps.h"
#include "capture/recorder.h"

/* Its parts point at each other, so it must not move. */
struct setup {
	event_vec events;
	struct bpf_engine *bpf; /* NULL for the perf engine */
	struct rings rings;
	struct taps taps;
	bool taps_whole_cpus;
	struct strbuf description; /* see recorder_describe() */
};

/* `setup` starts as zeros, and needs setup_deinit() even after a failure. */
struct error *setup_init(struct setup *setup, const struct recorder_options *options,
			 const struct target *target);
void setup_deinit(struct setup *setup);
