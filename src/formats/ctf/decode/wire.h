/*
 * What a decoding process sends through its pipe: records in order of time, each a header and a body, in this
 * machine's byte order.
 */
#pragma once

#include "base/strbuf.h"

enum wire_type {
	WIRE_END,     /* the last record */
	WIRE_STREAM,  /* the path of the next stream's file; they are numbered from 0 */
	WIRE_KIND,    /* a u64 that all processes give this kind, its name and a NUL; then for each field a u8
		       * `enum field_type`, a u8 that says whether it has labels, its name and a NUL */
	WIRE_LOSS,    /* from `time` to an i64, a u64 count of events is missing */
	WIRE_FAILURE, /* a message; nothing after `time` comes of that stream */
	WIRE_EVENT,   /* plus the number of its kind, in the order of WIRE_KIND: a u64 slot for each field and
		       * each label, and then the bytes that slots refer to */
};

struct wire_header {
	uint32_t size; /* of the body */
	uint32_t type;
	uint32_t stream;
	int64_t time;
} __attribute__((packed));

/* The slot of a text, a label or an array of u64 gives its place in the body. */
static inline uint64_t wire_slot(size_t offset, size_t len)
{
	return (uint64_t)offset << 32 | len;
}

static inline struct str wire_slot_bytes(struct str body, uint64_t slot)
{
	return str_head(str_skip(body, slot >> 32), (uint32_t)slot);
}

static inline void wire_add_u64(struct strbuf *out, uint64_t value)
{
	strbuf_add(out, (struct str){(const char *)&value, sizeof value});
}
