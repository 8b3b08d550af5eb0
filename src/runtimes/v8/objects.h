/*
 * V8's heap. A value is a small integer, or the address of an object plus one; each object starts with its
 * map, which says what it is. The collector moves objects, so an address may be that of something else by
 * now.
 */
#pragma once

#include "runtimes/v8/layout.h"

#define V8_NO_TYPE (-2)
#define V8_ARRAY_DATA 16 /* in all kinds of array, which have their length before it */

struct v8_heap {
	struct runtime_process *process;
	const struct v8_file *file;
	const struct v8_layout *layout;
};

static inline bool v8_is_object(uint64_t value)
{
	return value % 8 == 1;
}

static inline int32_t v8_integer(uint64_t value)
{
	return (int32_t)(value >> 32);
}

static inline uint64_t v8_field(const struct v8_heap *heap, uint64_t object, int64_t offset)
{
	return v8_is_object(object) ? memory_u64(&heap->process->memory, object - 1 + (uint64_t)offset) : 0;
}

/* A weak reference becomes a plain one. */
static inline uint64_t v8_element(const struct v8_heap *heap, uint64_t array, uint32_t index)
{
	uint64_t value = v8_field(heap, array, V8_ARRAY_DATA + 8 * (int64_t)index);
	return value & 1 ? value & ~UINT64_C(2) : value;
}

/* V8_NO_TYPE unless it is an object. */
int32_t v8_type(const struct v8_heap *heap, uint64_t value);
/* The value, if it is an object of this type; else 0. */
uint64_t v8_cast(const struct v8_heap *heap, uint64_t value, int32_t type);
bool v8_is_string(const struct v8_heap *heap, uint64_t value);
uint32_t v8_length(const struct v8_heap *heap, uint64_t array);
/* Replaces `bytes` by those of a byte array whose data starts at `data`. */
bool v8_read_bytes(const struct v8_heap *heap, uint64_t array, int32_t data, struct strbuf *bytes);

/* A run of a string's characters, which may be spread over many objects. */
struct v8_run {
	uint64_t address;
	uint32_t count, width;
};

typedef VEC(struct v8_run) v8_run_vec;

/* Appends the runs of at most the first `limit` characters. */
bool v8_string_runs(const struct v8_heap *heap, uint64_t string, uint32_t limit, v8_run_vec *runs);
/* Appends a name or a path, as UTF-8. */
bool v8_add_string(const struct v8_heap *heap, uint64_t string, struct strbuf *text);
