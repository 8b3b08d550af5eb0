/* From the names that users give events to the kernel's numbers. */
#pragma once

#include <linux/perf_event.h>

#include "base/error.h"

/* Sets the type and configuration for a generic name, a tracepoint, or a name that libpfm4 knows. */
struct error *event_name_encode(const char *name, struct perf_event_attr *attr);
