/* The event source of --heap: allocations and frees, from the preloaded library and from uprobes. */
#pragma once

#include "capture/stream/source.h"

extern const struct event_source heap_source;
