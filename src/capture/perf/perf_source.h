/* The event source for perf events: samples, waits, and the mappings and processes that all sources need. */
#pragma once

#include "capture/stream/source.h"

extern const struct event_source perf_source;
