/* The event source of --calls: every call of chosen functions, through uprobes on their entries and exits. */
#pragma once

#include "capture/stream/source.h"

extern const struct event_source calls_source;
