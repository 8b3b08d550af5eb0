/* Tells the BPF program of each process that the resolver finds to be CPython. It has no records of its own.
 */
#pragma once

#include "capture/stream/source.h"

extern const struct event_source python_source;
