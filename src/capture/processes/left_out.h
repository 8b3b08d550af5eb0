/*
 * The event source that warns of work that the user probably meant, but that is not in the recording: a
 * daemon that the command left behind, and the children that an attached process had already.
 */
#pragma once

#include "capture/stream/source.h"

extern const struct event_source left_out_source;
