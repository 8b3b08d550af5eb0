/* One event of a recording, tried on this machine and settled to what the kernel grants. */
#pragma once

#include <linux/perf_event.h>

#include "capture/events/tracefs.h"
#include "resolve/perf/tracepoint_fields.h"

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

/* All of it is owned. */
struct tracepoint {
	enum tracepoint_kind kind;
	struct tracepoint_fields *fields; /* NULL if they cannot be read */
	char *filter;			  /* or NULL, as the next two may be */
	char *wildcard;			  /* by which it was chosen */
	char *own_probe;		  /* see probe_events.h */
};

/* A hybrid CPU has one of these for each kind of core, all with the same name. */
struct event {
	char *name;
	enum event_role role;
	enum stack_source stack_source;
	struct perf_event_attr attr;
	struct tracepoint tracepoint;
	id_vec cpus;	    /* those that have it; empty for all */
	bool lost_kernel;   /* the kernel was wanted too, but is not permitted */
	bool on_whole_cpus; /* it counts for all that runs, not for the target's threads */
};

typedef VEC(struct event) event_vec;

/* At most one is set. With neither, the rate is Cairn's to choose. */
struct sampling_rate {
	uint64_t frequency, period;
};

void event_deinit(struct event *event);
struct error *event_set_rate(struct event *event, struct sampling_rate rate);
/* Asks for the least that will do, and then keeps each improvement that the kernel accepts. */
struct error *event_negotiate(struct event *event);
/* Settles the fields of its samples. `copy_bytes` is for STACK_FROM_KERNEL_COPY. */
void event_set_stack_source(struct event *event, enum stack_source source, uint32_t copy_bytes);
/* The attribute to open it with on one CPU. */
struct perf_event_attr event_attr_on(const struct event *event, uint32_t cpu);

bool event_is_clock(const struct event *event);
bool event_is_cycles(const struct event *event);
bool event_is_hardware(const struct event *event);

/* The attribute that all events start from: disabled, on the monotonic clock, and counting nothing. */
struct perf_event_attr event_base_attr(void);
/* perf_event_open(2), with close-on-exec. */
int event_open(const struct perf_event_attr *attr, int pid, int cpu, unsigned long flags);
/* kernel.perf_event_max_sample_rate, which the kernel lowers by itself when interrupts take long. */
uint64_t max_sample_rate(void);
