/* The event source that says who ended each wait: the metrics waker, lock-wait and lock-blame of --off-cpu.
 */
#pragma once

#include "capture/stream/source.h"

/* It needs the bpf engine, and is left out without it. */
extern const struct event_source wakeups_source;
