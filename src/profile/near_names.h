/* "Did you mean": the few names that come closest to one that was not found. */
#pragma once

#include "base/strbuf.h"

enum { MOST_NEAR_NAMES = 3 };

/* Start with only `wanted` set. It borrows the names. */
struct near_names {
	struct str wanted;
	struct near_name {
		struct str name;
		uint64_t score; /* the lower, the nearer */
	} best[MOST_NEAR_NAMES + 1];
	size_t count;
};

void near_names_offer(struct near_names *near, struct str name);
/* Appends "; did you mean 'a' or 'b'?", or nothing if none was near. */
void near_names_add_question(struct strbuf *out, const struct near_names *near);
