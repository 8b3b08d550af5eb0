/*
 * From CTF events to calls. CTF has no notion of a call, so a `layout` says which events are entries and
 * exits and where their fields are. The user's options make one; a `tracer` brings its own, and reads the
 * further events that give its numbers names.
 */
#pragma once

#include "formats/ctf/decode/event.h"
#include "formats/ctf/names/addresses.h"
#include "formats/ctf/names/labels.h"

/* What the fields of an entry or exit hold. */
struct call_event {
	const struct ctf_event *event;
	int64_t pid, tid; /* NO_PID where the field is absent */
	uint64_t number;  /* of the name's field */
};

struct layout {
	struct trace_fields fields; /* each field may be "one|two"; an exit need not have the name's */
	const char *direction;	    /* if one event serves both: the field that is 0 to enter and 1 to exit */
	/* Without this, a name is the field's text, or else the function at that address. */
	uint32_t (*label)(void *state, const struct call_event *call);
};

struct event_reader {
	const char *event;
	void (*read)(void *state, const struct ctf_event *event);
};

/* It has layouts and describes their threads, or else it has samples. `finish` may be NULL. */
struct tracer {
	const struct layout *layouts;	    /* ends with an empty one */
	const struct event_reader *readers; /* likewise */
	/* Says whether events of this kind are samples, and if so they go to `read_sample`. */
	bool (*is_sample)(void *state, const struct ctf_event *event);
	void (*read_sample)(void *state, const struct ctf_event *event);
	/* Adds what it knows to the thread of an entry or exit, when that thread is first seen. */
	void (*describe_thread)(void *state, const struct ctf_event *event, struct thread *thread);
	void (*finish)(void *state);
	void (*deinit)(void *state);
	/* The state starts as zeros, but for its first member, which must be a pointer to the reader. */
	size_t state_size;
};

extern const struct tracer lttng_tracer, esmf_tracer, otf2_tracer, perf_tracer;
