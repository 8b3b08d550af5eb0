/* The threads of a trace, numbered from 0. Ids may be any text, and names may come after the events. */
#pragma once

#include "formats/trace_event/track.h"

struct event_thread {
	uint32_t pid, tid; /* in `ids` */
	uint32_t name;	   /* the profile's string */
	bool has_events;   /* other than names */
	bool is_off_cpu;   /* by uftrace's account */
	struct event_track track;
};

/* Zero-initialized is empty. */
struct event_threads {
	struct strset ids;
	struct map numbers;	  /* by pid and tid */
	struct map process_names; /* by pid */
	VEC(struct event_thread) all;
};

void event_threads_deinit(struct event_threads *threads);

/* `pid` and `tid` are in `ids`, or NO_ID. An event without a tid is the main thread's. */
uint32_t event_threads_number(struct event_threads *threads, uint32_t pid, uint32_t tid);
void event_threads_name(struct event_threads *threads, uint32_t number, bool whole_process, struct str name,
			struct builder *builder);
/* The profile's thread for this one, once all the names have been read. */
uint32_t event_threads_resolve(const struct event_threads *threads, uint32_t number, struct builder *builder);
