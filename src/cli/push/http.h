/* POST requests to one endpoint, through libcurl. It verifies TLS, uses the usual proxy variables, and
 * follows no redirect, which would take the headers elsewhere. */
#pragma once

#include "cli/push/endpoint.h"

struct http;

/* Borrows the endpoint. It does not connect yet. */
struct error *http_create(const struct endpoint *endpoint, struct http **result);
void http_destroy(struct http *http);

struct http_answer {
	long status;	     /* 0 if no whole answer came; the body then says why */
	bool may_pass;	     /* that is a fault of the network, and not of the settings */
	int64_t retry_after; /* in seconds; 0 if the server does not say */
	struct str body;     /* until the next request */
};

struct http_answer http_post(struct http *http, struct str body);
