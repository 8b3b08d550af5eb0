/*
 * Bytes that wait for room in a pipe. A trace has long stretches in which only one stream has events, and the
 * other workers would stand idle there if they could not decode ahead.
 */
#pragma once

#include "base/strbuf.h"

/* Set the first three fields; the rest starts as zero. */
struct backlog {
	int pipe;	      /* must not block */
	size_t limit;	      /* of the bytes that may wait */
	uint64_t *bytes_sent; /* that many of the first bytes are in the pipe already, and it counts on */
	uint64_t bytes_passed;
	size_t waiting, first;
	VEC(struct strbuf) chunks; /* those from `first` on wait */
};

/* Takes the buffer over, sends what fits, and waits while too much is left. False if the pipe is broken. */
bool backlog_add(struct backlog *backlog, struct strbuf *chunk);
/* Waits until all is sent. */
bool backlog_drain(struct backlog *backlog);
