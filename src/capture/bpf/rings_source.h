/* The event source that empties the bpf engine's rings. Each record goes to the source whose program wrote
 * it. */
#pragma once

#include "capture/stream/source.h"

extern const struct event_source bpf_rings_source;
