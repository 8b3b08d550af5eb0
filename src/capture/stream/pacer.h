/*
 * The threads that decide when the rings are read, and see to it that they get a CPU in time.
 *
 * One thread reads by its clock and when a descriptor wakes it. With privileges it runs at a high priority;
 * an ordinary user's gets no more of a CPU than each of the target's threads. The perf engine's rings hold
 * only a few hundredths of a second, so there other threads stand by in turn, and make room in those that are
 * filling up.
 */
#pragma once

#include "capture/stream/source.h"

struct pacer_options {
	bool (*read)(void *context);   /* false if a ring is held up by an unfinished record */
	void (*rescue)(void *context); /* for the threads that stand by */
	void *context;
	fd_vec urgent_fds; /* taken over */
	bool joins;	   /* stacks are completed from the live process, so the sooner the better */
	bool is_leisurely; /* it reads by a slow clock alone */
};

struct pacer;

struct error *pacer_create(struct pacer_options options, struct pacer **result);
/* Waits for the threads to end. */
void pacer_destroy(struct pacer *pacer);
/* Has the rings read every millisecond, for a while. */
void pacer_hurry(struct pacer *pacer);
