/* The kinds of server that profiles can be pushed to. Each is one `struct protocol`. */
#pragma once

#include "formats/otlp/write.h"

/* One metric of one service on one host, for a minute or so. */
struct piece {
	const struct view *view;
	const pair_vec *labels; /* under OpenTelemetry's names, each once */
};

struct protocol {
	const char *name, *path, *content_type;
	bool takes_otel_variables;
	/* Appends a request's body. `plain_bytes` is what a server counts against its limits. */
	struct error *(*encode)(const struct piece *pieces, size_t count, struct strbuf *body,
				size_t *plain_bytes);
	/* Reads the body of a success. False if it is not this protocol's. */
	bool (*read_success)(struct str body, int64_t *rejected, struct strbuf *remark);
	/* Appends the reason in the body of a failure. False if it is not in this protocol's form. May be
	 * NULL. */
	bool (*read_failure)(struct str body, struct strbuf *reason);
};

struct error *protocol_find(const char *name, const struct protocol **protocol);

/* With letters, digits and underscores only, as Prometheus and Pyroscope have them. */
void add_plain_label_name(struct strbuf *out, struct str name);
