/* The events of a perf.data file: their attributes and names, and which one a record belongs to. */
#pragma once

#include "base/map.h"
#include "resolve/perf/perf_records.h"
#include "resolve/perf/tracepoint_fields.h"

struct perf_event {
	struct perf_event_attr attr;	  /* cut or zero-extended to this system's size */
	char *name;			  /* NULL if the file has none */
	uint32_t metric;		  /* NO_ID until perf_event_metric() */
	struct tracepoint_fields *fields; /* NULL unless the file has its format */
};

struct perf_events {
	VEC(struct perf_event) list;
	struct map by_id;
};

void perf_events_deinit(struct perf_events *events);

/* `ids` holds the 64-bit ids under which the event's records come. */
struct error *perf_events_add(struct perf_events *events, struct str attr, struct cursor ids);
/* NULL if no event has this id. */
struct perf_event *perf_events_by_id(const struct perf_events *events, uint64_t id);
/* The event that made one of the kernel's records; NULL if it cannot be told. */
struct perf_event *perf_events_of_record(const struct perf_events *events, const struct perf_record *record);

void perf_event_set_name(struct perf_event *event, struct str name);
uint32_t perf_event_metric(struct perf_event *event, struct builder *builder);
/* perf adds an event that counts nothing, to carry the records of mappings and processes. */
bool perf_event_is_dummy(const struct perf_event *event);
/* The event of `perf record --off-cpu`, whose periods are nanoseconds of waiting. */
bool perf_event_is_wait(const struct perf_event *event);
