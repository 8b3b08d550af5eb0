/* Sending one profile, in as many requests as the server's limits ask for. */
#pragma once

#include "cli/push/http.h"

enum outcome {
	DELIVERED,
	REJECTED,     /* the server will never take some of it; the rest was sent */
	SERVER_ERROR, /* one that the protocol forbids to retry, though it may be gone another day */
	REFUSED, /* the address, the certificate or the credentials are wrong, so nothing would get through */
	UNAVAILABLE, /* try again later */
};

struct sender {
	struct endpoint endpoint;
	struct http *http;
	size_t most_rows; /* in one request; it shrinks to what the server takes */

	/* Of the last profile. */
	struct strbuf reason; /* of its outcome, or a remark of the server */
	int64_t retry_after;  /* in seconds; 0 if the server did not say */

	unsigned failures; /* in a row */
};

struct error *sender_init(struct sender *sender, const struct push_options *options);
void sender_deinit(struct sender *sender);

/* It starts after the `rows_sent` of an earlier attempt, and counts on, so that nothing is sent twice. */
enum outcome sender_send(struct sender *sender, const struct view *view, uint64_t *rows_sent);
/* After an outcome other than the first two: how long to wait, in nanoseconds. */
int64_t sender_backoff(const struct sender *sender);
