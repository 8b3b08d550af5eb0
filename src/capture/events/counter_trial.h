/* Some hypervisors let a hardware event open, but never deliver its interrupt. */
#pragma once

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stddef.h>

/* Counts cycles on this thread with each attribute, and says whether any takes a sample. A counter that works
 * needs a fraction of a millisecond. It is also true where the trial cannot be made. */
bool cycle_counters_fire(const struct perf_event_attr *attrs, size_t count);
