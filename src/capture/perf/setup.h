/* Chooses the events and the engine for a recording, and opens all that the kernel has to provide. */
#pragma once

#include "capture/options.h"
#include "capture/perf/open_events.h"
#include "capture/perf/rings/bells.h"

/* Its parts point at each other, so it must not move. */
struct setup {
	const struct event_source *source; /* for the BPF programs' records; set by the caller */
	event_vec events;
	struct bpf_engine *bpf; /* NULL for the perf engine */
	struct rings rings;
	struct rings task_rings; /* empty if those records go to `rings` too */
	struct open_events opened;
	struct bells bells;
	struct strbuf remarks; /* "; WHY IT IS NOT AS WANTED", for each such thing */
};

/* `setup` starts as zeros but for `source`, and needs setup_deinit() even after a failure. */
struct error *setup_init(struct setup *setup, const struct recorder_options *options,
			 const struct target *target);
void setup_deinit(struct setup *setup);
/* Appends the engine and the events. */
void setup_describe(const struct setup *setup, struct strbuf *text);
