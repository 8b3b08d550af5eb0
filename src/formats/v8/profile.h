/*
 * One CPU profile of V8, the JavaScript engine, collected from one piece of JSON or from many.
 *
 * It is a tree of nodes, and samples that name a node each. Today's shape lists the nodes flat, linked by
 * "children" or "parent", with "timeDeltas"; the old shape nests them under "head", with "timestamps".
 */
#pragma once

#include "base/json_reader.h"
#include "profile/building/builder.h"

struct v8_node {
	int64_t id, hits;
	uint32_t frame;	 /* 0 for the root, which is not code */
	uint32_t parent; /* the index of the node that it is nested in, or NO_ID */
};

struct v8_link {
	int64_t parent, child;
};

typedef VEC(int64_t) i64_vec;

/* Zero-initialized is empty. */
struct v8_profile {
	VEC(struct v8_node) nodes;
	VEC(struct v8_link) links;
	i64_vec samples;
	i64_vec deltas, timestamps; /* nanoseconds */
	int64_t start;		    /* of the deltas */
	bool is_nested;
};

void v8_profile_deinit(struct v8_profile *profile);
/* Reads the value under `key` if that is a key of a profile. */
void v8_profile_read_member(struct v8_profile *profile, struct builder *builder, struct json_reader *json,
			    struct str key);
/* Adds a later piece of the same profile. */
void v8_profile_append(struct v8_profile *profile, const struct v8_profile *piece);
struct error *v8_profile_add_samples(const struct v8_profile *profile, struct builder *builder,
				     uint32_t thread);
