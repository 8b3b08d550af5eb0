/* Who hears what comes of decoding a trace. */
#pragma once

#include "base/error.h"
#include "formats/ctf/decode/event.h"

struct ctf_listener {
	/* An error ends the reading. */
	struct error *(*event)(void *context, const struct ctf_event *event);
	/* `count` is 0 if the trace does not say how many events are missing. */
	void (*loss)(void *context, uint64_t count, int64_t from, int64_t to);
	/* A stream failed, and nothing after the time `from` comes of it. Takes `err` over. */
	void (*failure)(void *context, struct error *err, int64_t from);
	void *context;
};
