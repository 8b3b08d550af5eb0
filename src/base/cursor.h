/*
 * The one way to read binary input. The first failure sticks: later reads give zero, so a parser checks
 * `failed` once per record and then calls cursor_error().
 */
#pragma once

#include <byteswap.h>

#include "base/error.h"
#include "base/str.h"

struct cursor {
	const char *name; /* for messages; borrowed */
	const char *at;
	size_t left;
	uint64_t offset; /* of `at` within the thing named */
	bool swap;	 /* the input's byte order is not this machine's */
	bool failed;
};

static inline struct cursor cursor_over(const char *name, struct str bytes, uint64_t offset)
{
	return (struct cursor){
		.name = name, .at = bytes.len ? bytes.ptr : "", .left = bytes.len, .offset = offset};
}

static inline void cursor_fail(struct cursor *cursor)
{
	cursor->failed = true;
	cursor->left = 0;
}

/* The next `size` bytes; none on failure. */
static inline struct str cursor_bytes(struct cursor *cursor, uint64_t size)
{
	if (__builtin_expect(size > cursor->left, 0)) {
		cursor_fail(cursor);
		return STR("");
	}
	struct str bytes = {cursor->at, size};
	cursor->at += size;
	cursor->left -= size;
	cursor->offset += size;
	return bytes;
}

/* The bytes of `count` elements of `size` bytes each. */
static inline struct str cursor_array(struct cursor *cursor, uint64_t count, uint64_t size)
{
	uint64_t total;
	return cursor_bytes(cursor, __builtin_mul_overflow(count, size, &total) ? UINT64_MAX : total);
}

static inline void cursor_skip(struct cursor *cursor, uint64_t size)
{
	cursor_bytes(cursor, size);
}

/* A cursor over the next `size` bytes, which the parent skips. */
static inline struct cursor cursor_slice(struct cursor *cursor, uint64_t size)
{
	struct cursor slice = *cursor;
	slice.left = cursor_bytes(cursor, size).len;
	slice.failed = cursor->failed;
	return slice;
}

static inline uint8_t cursor_u8(struct cursor *cursor)
{
	struct str bytes = cursor_bytes(cursor, 1);
	return bytes.len ? (uint8_t)bytes.ptr[0] : 0;
}

#define DEFINE_CURSOR_READ(bits)                                           \
	static inline uint##bits##_t cursor_u##bits(struct cursor *cursor) \
	{                                                                  \
		uint##bits##_t value = 0;                                  \
		struct str bytes = cursor_bytes(cursor, sizeof value);     \
		if (bytes.len)                                             \
			memcpy(&value, bytes.ptr, sizeof value);           \
		return cursor->swap ? bswap_##bits(value) : value;         \
	}
DEFINE_CURSOR_READ(16)
DEFINE_CURSOR_READ(32)
DEFINE_CURSOR_READ(64)

static inline uint64_t cursor_uleb(struct cursor *cursor)
{
	uint64_t value = 0;
	for (unsigned shift = 0; shift < 70; shift += 7) {
		uint8_t byte = cursor_u8(cursor);
		value |= (uint64_t)(byte & 0x7f) << shift;
		if (byte < 0x80)
			return cursor->failed ? 0 : value;
	}
	cursor_fail(cursor);
	return 0;
}

static inline int64_t cursor_sleb(struct cursor *cursor)
{
	uint64_t start = cursor->offset, value = cursor_uleb(cursor), bits = 7 * (cursor->offset - start);
	bool is_negative = bits && bits < 64 && value >> (bits - 1);
	return (int64_t)(is_negative ? value | UINT64_MAX << bits : value);
}

/* A field of `size` bytes that holds text up to its first NUL, if it has one. */
static inline struct str cursor_text(struct cursor *cursor, uint64_t size)
{
	struct str field = cursor_bytes(cursor, size);
	return str_split(&field, '\0');
}

/* The text up to the next NUL, which is skipped too. */
static inline struct str cursor_string(struct cursor *cursor)
{
	struct str text = cursor_bytes(cursor, strnlen(cursor->at, cursor->left));
	cursor_skip(cursor, 1);
	return text;
}

/* "NAME+0x1c4: DOING: runs past the end of its data" */
NEVER_NULL struct error *cursor_error(const struct cursor *cursor, const char *doing);
