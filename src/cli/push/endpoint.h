/* Where and how to push, from the options, their files and the environment. */
#pragma once

#include "cli/push/options.h"
#include "cli/push/protocol.h"

struct endpoint {
	const struct protocol *protocol;
	const char *url;
	const char *shown_url; /* without a user, a password or a query */
	name_vec headers;      /* each is "Name: value" */
	VEC(struct str) secrets;
	const char *ca_file, *client_certificate, *client_key; /* or NULL */
	long timeout_ms;
	bool compresses;

	pair_vec labels; /* the user's, each name once */
	bool sends_command_lines;
	struct arena arena;
};

/* Fails without a URL. No error names a secret. */
struct error *endpoint_init(struct endpoint *endpoint, const struct push_options *options);
void endpoint_deinit(struct endpoint *endpoint);

/* Appends the start of what a server said, without any secret that it may have echoed. */
void endpoint_add_quote(const struct endpoint *endpoint, struct strbuf *out, struct str text);

/* Unless there is one of that name. Borrows both. */
void add_label_once(pair_vec *labels, struct str name, struct str value);
