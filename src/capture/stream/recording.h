/* What the event sources of one recording share. The recorder owns it, and it does not move. */
#pragma once

#include "base/clock.h"
#include "base/strbuf.h"
#include "capture/options.h"
#include "capture/stream/threads.h"
#include "capture/target/target.h"

/* How much of the target's CPU time the samples stand for. */
struct coverage {
	bool is_of_cycles;
	uint64_t clock_ns;
	double cycles_share;   /* of those that could be sampled */
	uint64_t throttled_ns; /* in which no cycles were counted */
};

struct recording {
	const struct recorder_options *options;
	const struct target *target;
	struct builder *builder;
	struct resolver *resolver;
	struct bpf_engine *bpf; /* NULL with the perf engine. The first source sets it */
	struct threads threads; /* the target's */
	int64_t clock_offset;	/* how far monotonic_ns() is ahead of the kernel's time stamps */

	struct strbuf description; /* a source appends ", WHAT IT RECORDS" as it opens */
	struct strbuf remarks;	   /* or "; WHY IT IS NOT AS WANTED" */
	struct strbuf environment; /* and "NAME=VALUE\0" for each variable to set for the command */
	bool wants_haste;	   /* a source sets it to have the rings read sooner for a while */
	uint64_t lost_records;	   /* other than samples, so far; the first source sets it */
	struct coverage coverage;  /* once the first source has finished */
	struct prober heap_prober; /* the preloaded library copies a script's frames too */

	bool has_members;	  /* only these processes and their children are wanted */
	bool leaves_children_out; /* an attached process has children that are not among them */
	struct map members;	  /* pid -> whether it is one */
};

/* By the clock of the kernel's time stamps. */
static inline int64_t recording_now(const struct recording *recording)
{
	return monotonic_ns() - recording->clock_offset;
}

static inline bool recording_wants(const struct recording *recording, int32_t pid)
{
	return !recording->has_members || map_get(&recording->members, (uint32_t)pid) == true;
}
