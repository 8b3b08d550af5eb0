/*
 * Qualified names before 3.11, whose code objects do not have them. They follow from the source: from the
 * `class` and `def` statements that a line is indented under.
 */
#pragma once

#include "base/strbuf.h"

struct python_scope {
	uint32_t first_line, end_line; /* of the statement, and of the first that is not part of it */
	uint32_t body_line;	       /* the first after its heading */
	uint32_t parent;	       /* an index, or NO_ID */
	uint32_t indent;
	bool is_class;
	uint32_t name_at, name_len; /* within `names` */
};

/* Zero-initialized is empty. */
struct python_scopes {
	VEC(struct python_scope) all; /* in the order of the source */
	struct strbuf names;
};

void python_scopes_parse(struct python_scopes *scopes, struct str source);
void python_scopes_deinit(struct python_scopes *scopes);

/* Appends what comes before the name of the code object that starts at `line`: "Parser.feed.<locals>.". It is
 * nothing if the source has no such definition there, and so has changed. */
void python_scopes_add_prefix(const struct python_scopes *scopes, uint32_t line, struct str name,
			      struct strbuf *text);
