/* Samples, and the "stackFrames" that they refer to. Either may come first. Zero-initialized is empty. */
#pragma once

#include "base/json_reader.h"
#include "profile/building/builder.h"

struct event_samples {
	struct strset frame_ids;
	VEC(struct stack_frame) frames; /* one for each id */
	VEC(struct sample) samples; /* with an index into `frames` as the stack, and the reader's thread */
};

void event_samples_deinit(struct event_samples *samples);

/* Reads the value of "stackFrames". */
void event_samples_read_frames(struct event_samples *samples, struct json_reader *json,
			       struct builder *builder);
/* The index in `frames` for an id, which need not be defined yet. */
uint32_t event_samples_frame(struct event_samples *samples, struct str id);
/* Adds the samples to the profile. `threads` has the profile's thread for each of the reader's. */
struct error *event_samples_finish(struct event_samples *samples, const uint32_t *threads,
				   struct builder *builder);
