/*
 * When libbabeltrace2 2.0 indexes a stream and meets a packet of size 0, it lists that packet for ever. Only
 * the end of its process stops that, so each trace is opened in a child first.
 */
#pragma once

#include "base/error.h"

/* Calls open(context) in a child process, and drops the result. Fails if that crashes, or takes far more
 * memory than a trace of the size of `folder` needs. */
struct error *trial_open(const char *folder, struct error *(*open)(void *context), void *context);
