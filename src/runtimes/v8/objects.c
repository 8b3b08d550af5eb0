#include "runtimes/v8/objects.h"

#include <sys/param.h>

#include "runtimes/common/characters.h"

#define LARGEST_BYTE_ARRAY (16 << 20)
#define LONGEST_NAME 1024
#define MOST_STRING_PARTS 4096

/* The bits of a string's type. */
enum { SEQUENTIAL, CONS, EXTERNAL, SLICED, THIN = 5, REPRESENTATION = 7, ONE_BYTE = 8, UNCACHED = 16 };

/* An object that has just been moved has its new address in place of its map, and is otherwise as it was. */
int32_t v8_type(const struct v8_heap *heap, uint64_t value)
{
	uint64_t map = v8_field(heap, value, 0);
	if (map % 8 == 0)
		map = memory_u64(&heap->process->memory, map);
	uint16_t type;
	bool is_read = v8_is_object(map) &&
		       memory_read(&heap->process->memory, map - 1 + (uint64_t)heap->layout->map_type, &type,
				   sizeof type);
	return is_read ? type : V8_NO_TYPE;
}

uint64_t v8_cast(const struct v8_heap *heap, uint64_t value, int32_t type)
{
	return v8_type(heap, value) == type ? value : 0;
}

bool v8_is_string(const struct v8_heap *heap, uint64_t value)
{
	int32_t type = v8_type(heap, value);
	return type >= 0 && type < heap->layout->first_non_string;
}

/* It was a small integer, and is becoming a plain 32 bits, one kind of array after another. */
uint32_t v8_length(const struct v8_heap *heap, uint64_t array)
{
	uint64_t word = v8_field(heap, array, 8);
	return (uint32_t)word ? (uint32_t)word : (uint32_t)v8_integer(word);
}

bool v8_read_bytes(const struct v8_heap *heap, uint64_t array, int32_t data, struct strbuf *bytes)
{
	uint32_t length = v8_length(heap, array);
	bytes->len = 0;
	return v8_is_object(array) && length <= LARGEST_BYTE_ARRAY &&
	       memory_read_bytes(&heap->process->memory, array - 1 + (uint64_t)data, length, bytes);
}

/* What is wanted of one string. */
struct slice {
	uint64_t string;
	uint32_t skip, count;
};

typedef VEC(struct slice) slice_vec;

static uint32_t string_length(const struct v8_heap *heap, uint64_t string)
{
	return (uint32_t)v8_field(heap, string, heap->layout->string_length);
}

/* An external string points to its owner's object, and to its characters unless it is too small for that. */
static uint64_t find_characters(const struct v8_heap *heap, uint64_t string, int32_t type)
{
	const struct v8_layout *layout = heap->layout;
	if ((type & REPRESENTATION) == SEQUENTIAL)
		return string - 1 + (uint64_t)layout->string_characters;
	return type & UNCACHED ? 0 : v8_field(heap, string, layout->string_second);
}

static bool take_apart(const struct v8_heap *heap, struct slice slice, slice_vec *open, v8_run_vec *runs)
{
	const struct v8_layout *layout = heap->layout;
	int32_t type = v8_type(heap, slice.string);
	if (type < 0 || type >= layout->first_non_string ||
	    (uint64_t)slice.skip + slice.count > string_length(heap, slice.string))
		return false;
	uint64_t first = v8_field(heap, slice.string, layout->string_first);
	if ((type & REPRESENTATION) == CONS) {
		uint32_t length = string_length(heap, first), skip = MIN(slice.skip, length);
		uint32_t count = MIN(slice.count, length - skip);
		vec_push(open, (struct slice){v8_field(heap, slice.string, layout->string_second),
					      slice.skip - skip, slice.count - count});
		vec_push(open, (struct slice){first, skip, count});
	} else if ((type & REPRESENTATION) == SLICED) {
		uint32_t offset = (uint32_t)v8_integer(v8_field(heap, slice.string, layout->slice_offset));
		vec_push(open, (struct slice){first, slice.skip + offset, slice.count});
	} else if ((type & REPRESENTATION) == THIN) {
		vec_push(open, (struct slice){first, slice.skip, slice.count});
	} else {
		uint32_t width = type & ONE_BYTE ? 1 : 2;
		uint64_t characters = find_characters(heap, slice.string, type);
		vec_push(runs,
			 (struct v8_run){characters + (uint64_t)slice.skip * width, slice.count, width});
		return characters;
	}
	return true;
}

bool v8_string_runs(const struct v8_heap *heap, uint64_t string, uint32_t limit, v8_run_vec *runs)
{
	AUTO_VEC slice_vec open = {0};
	vec_push(&open, (struct slice){string, 0, MIN(string_length(heap, string), limit)});
	for (size_t parts = 0; open.len; parts++) {
		struct slice slice = vec_pop(&open);
		if (parts == MOST_STRING_PARTS || (slice.count && !take_apart(heap, slice, &open, runs)))
			return false;
	}
	return v8_is_string(heap, string);
}

bool v8_add_string(const struct v8_heap *heap, uint64_t string, struct strbuf *text)
{
	AUTO_VEC v8_run_vec runs = {0};
	if (!v8_is_string(heap, string) || !v8_string_runs(heap, string, LONGEST_NAME, &runs))
		return false;
	vec_foreach (run, &runs)
		if (!add_characters(text, &heap->process->memory, run->address, run->count, run->width))
			return false;
	return true;
}
