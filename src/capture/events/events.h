/* The events of a recording, each tried on this machine and settled to what the kernel grants. */
#pragma once

#include <linux/perf_event.h>

#include "base/error.h"
#include "base/vec.h"

#define DEFAULT_FREQUENCY 999

enum event_role {
	ROLE_SAMPLES,
	ROLE_WAITS, /* context switches: a stack as a thread leaves its CPU, and the times of leaving and
		       return */
	ROLE_TASKS, /* no samples, but the mappings, names, forks and exits */
};

enum stack_source {
	STACK_FROM_KERNEL_COPY,
	STACK_FROM_BPF,
	STACK_FROM_BPF_TRACEPOINT, /* the kernel writes the sample, and BPF the stack just before it */
	STACK_NOT_TAKEN,
};

/* A hybrid CPU has one of these for each kind of core, all with the same name. */
struct event {
	char *name;
	enum event_role role;
	enum stack_source stack_source;
	struct perf_event_attr attr;
	id_vec cpus;	  /* those that have it; empty for all */
	bool lost_kernel; /* the kernel was wanted too, but is not permitted */
};

typedef VEC(struct event) event_vec;

/* At most one is set. With neither, the rate is Cairn's to choose. */
struct sampling_rate {
	uint64_t frequency, period;
};

void events_deinit(event_vec *events);
/* `names` is one or more of NAME, NAME:u and NAME:k, with commas between them. */
struct error *events_add(event_vec *events, const char *names, struct sampling_rate rate);
/* Cycles, or cpu-clock where there are no counters. */
struct error *events_add_default(event_vec *events, struct sampling_rate rate);
/* Also adds cpu-clock, unless there is a clock already, for the running part of wall time. */
struct error *events_add_waits(event_vec *events, struct sampling_rate rate);
struct error *events_add_tasks(event_vec *events);

/* Settles the fields of its samples. `copy_bytes` is for STACK_FROM_KERNEL_COPY. */
void event_set_stack_source(struct event *event, enum stack_source source, uint32_t copy_bytes);
/* Whether the event of this name counts on that CPU. On a hybrid one, some kinds of core may lack it. */
bool events_cover(const event_vec *events, const char *name, uint32_t cpu);
bool event_is_clock(const struct event *event);
bool event_is_hardware(const struct event *event);

/* The attribute that all events start from: disabled, on the monotonic clock, and counting nothing. */
struct perf_event_attr event_base_attr(void);
/* perf_event_open(2), with close-on-exec. */
int event_open(const struct perf_event_attr *attr, int pid, int cpu, unsigned long flags);
