/*
 * The event source that reads the target's real CPU time, for the samples to be held against.
 *
 * It has two measures, and each can only be too low. The kernel's accounts lose a process that ends with no
 * recorded parent waiting for it. The task clock loses what a process spends in exit.
 */
#pragma once

#include "capture/stream/source.h"

extern const struct event_source cpu_time_source;
