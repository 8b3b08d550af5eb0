/* What is done with each kind of event in a trace, decided when the first of that kind comes. */
#pragma once

#include "formats/ctf/tracers/tracer.h"

enum { TRACER_COUNT = 4 };

/* An entry or exit has a layout, and any other event that matters has `read`. */
struct plan {
	const struct tracer *tracer;
	void *state; /* the tracer's */
	void (*read)(void *state, const struct ctf_event *event);
	bool is_sample;
	const struct layout *layout;
	bool enters;
	struct ctf_field direction, name, thread, process;
	char *summary; /* the event's name and fields */
	uint64_t count;
};

struct plans {
	struct ctf_reader *reader;
	struct layout given; /* by the user's options; it replaces the tracers' layouts */
	void *states[TRACER_COUNT];
	VEC(struct plan) of_kind;
};

/* Needs plans_deinit() also when it fails. */
struct error *plans_init(struct plans *plans, struct ctf_reader *reader);
void plans_deinit(struct plans *plans);

/* Adds the plan for an event of a new kind. */
struct error *plans_add(struct plans *plans, const struct ctf_event *event);
/* Unless the events so far make a profile: an error that lists them, and shows the options. */
struct error *plans_check(const struct plans *plans);
/* Lets each tracer finish. */
void plans_finish(struct plans *plans);
