/* From the names that users give events to the kernel's numbers. */
#pragma once

#include <linux/perf_event.h>

#include "base/error.h"

/* Each sets the type and configuration. The first takes a generic name or a raw code, and is false for
 * another. */
bool event_encode_common(const char *name, struct perf_event_attr *attr);
struct error *event_encode_by_libpfm(const char *name, struct perf_event_attr *attr, bool *is_known);
