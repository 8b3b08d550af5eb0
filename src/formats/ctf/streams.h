/*
 * The events of some traces, merged by time.
 *
 * The merging is done here and not by libbabeltrace2's muxer, which compares all the streams for each event
 * and gives up on all of them when one fails or its time goes backwards.
 */
#pragma once

#include "base/error.h"
#include "formats/ctf/event.h"

struct ctf_listener {
	/* An error ends the reading. */
	struct error *(*event)(void *context, const struct ctf_event *event);
	/* `count` is 0 if the trace does not say how many events are missing. */
	void (*loss)(void *context, uint64_t count, int64_t from, int64_t to);
	/* A stream failed, and nothing after the time `from` comes of it. Takes `err` over. */
	void (*failure)(void *context, struct error *err, int64_t from);
	void *context;
};

/* Each of `folders` holds a metadata file. */
struct error *ctf_read_streams(const name_vec *folders, const struct ctf_listener *listener);
