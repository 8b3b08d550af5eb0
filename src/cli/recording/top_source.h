/* The live profile of `cairn top`: a recording on a thread of its own, whose samples are summed, not kept. */
#pragma once

#include "capture/recorder.h"

struct top_source;

/* Borrows the options. */
struct error *top_source_create(const struct target_options *target, const struct recorder_options *options,
				struct top_source **result);
void top_source_destroy(struct top_source *source);
DEFINE_AUTO(top_source_destroy, struct top_source *)

/* For struct live_source; `context` is the source. */
struct error *top_source_next(void *context, struct profile **fresh);
bool top_source_has_ended(void *context);
