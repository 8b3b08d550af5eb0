/* From sums to the body of a request. */
#pragma once

#include "cli/push/sums.h"

/* Appends the body for `count` rows. See `encode` in struct protocol. */
struct error *request_encode(const struct sums *sums, size_t first, size_t count, struct strbuf *body,
			     size_t *plain_bytes);
