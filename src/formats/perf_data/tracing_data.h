/* The formats of a perf.data file's tracepoints, which perf copies from tracefs. */
#pragma once

#include "formats/perf_data/events.h"

/* Gives each tracepoint among the events its `fields`. What is damaged costs only those labels. */
void perf_read_tracing_data(struct perf_events *events, struct cursor data);
