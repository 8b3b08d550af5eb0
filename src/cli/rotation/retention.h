/* --keep: removing the oldest parts of a folder. Only what has both a part's name and its first bytes is
 * touched. */
#pragma once

#include "base/error.h"
#include "base/vec.h"

struct keep_limits {
	int64_t age_ns; /* each is 0 for no limit */
	uint64_t bytes;
};

/* Each text is an age (90s, 15m, 12h, 7d, 2w) or a size (500K, 500M, 2G, 1T). */
struct error *keep_limits_parse(const name_vec *texts, struct keep_limits *limits);

struct kept_part {
	int64_t start, end; /* on the wall clock */
	uint64_t bytes;
};

/* Zero-initialized but for the first two is empty. */
struct retention {
	const char *folder;
	struct keep_limits limits;
	VEC(struct kept_part) parts; /* the finished ones, oldest first */
	uint64_t bytes;
	int64_t listed_at;
};

void retention_deinit(struct retention *retention);
void retention_add(struct retention *retention, struct kept_part part);

typedef VEC(int64_t) start_vec;
/* Removes what is past the limits, and appends the start of each such part to `removed`. The part that is
 * being written counts, but stays. */
struct error *retention_apply(struct retention *retention, struct kept_part current, start_vec *removed);
