/* A view in order of time, thread by thread, for flame charts and the formats that keep that order. */
#pragma once

#include "analysis/view/view.h"

/* A sample, or a call where calls are counted; or else the span from one entry or exit to the next, which may
 * have no length. */
struct moment {
	int64_t time; /* from the start of the profile; NO_TIME where the input has none */
	int64_t weight;
	uint32_t
		stack; /* of the view; NO_ID for a span in which nothing is shown, and which weighs nothing */
};

struct track {
	uint32_t thread;
	cost_t total;
	VEC(struct moment) moments;
};

struct timeline {
	VEC(struct track) tracks;
	size_t heaviest_track;
	bool has_spans;
	int64_t duration;
};

void timeline_init(struct timeline *timeline, const struct view *view);
void timeline_deinit(struct timeline *timeline);
bool timeline_has_negative_weights(const struct timeline *timeline);
