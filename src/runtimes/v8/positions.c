#include "runtimes/v8/positions.h"

#include "base/cursor.h"

/* The first bytecodes are prefixes: Wide, ExtraWide, and the same two at a breakpoint. */
#define PREFIXES 4

struct v8_position v8_unpack_position(uint64_t packed)
{
	bool is_in_script = !(packed & 1);
	return (struct v8_position){.character = is_in_script ? (int32_t)(packed >> 1 & 0x3fffffff) - 1 : -1,
				    .inlining = (int32_t)(packed >> 31 & 0xffff) - 1};
}

static uint64_t read_zigzag(struct cursor *cursor)
{
	uint64_t value = cursor_uleb(cursor);
	return value >> 1 ^ -(value & 1);
}

/* Each entry is a change of offset, with flags in its low bits, and a change of place. */
void v8_read_positions(const struct v8_heap *heap, uint64_t table, v8_position_vec *positions)
{
	SCOPED(strbuf_deinit) struct strbuf bytes = {0};
	v8_read_bytes(heap, table, V8_ARRAY_DATA, &bytes);
	struct cursor cursor = cursor_over("source positions", strbuf_str(&bytes), 0);
	unsigned flag_bits = heap->file->major >= 14 ? 2 : 1;
	for (uint64_t after = 0, packed = 0; cursor.left;) {
		after += cursor_uleb(&cursor) >> flag_bits;
		packed += read_zigzag(&cursor);
		if (cursor.failed || after > INT32_MAX)
			return;
		vec_push(positions, v8_unpack_position(packed));
		vec_last(positions).offset = after ? (uint32_t)after - 1 : 0;
	}
}

void v8_read_baseline_positions(const struct v8_heap *heap, uint64_t table, uint64_t bytecode,
				const v8_position_vec *of_bytecode, v8_position_vec *positions)
{
	SCOPED(strbuf_deinit) struct strbuf sizes = {0}, opcodes = {0};
	v8_read_bytes(heap, table, V8_ARRAY_DATA, &sizes);
	v8_read_bytes(heap, bytecode, heap->layout->bytecode_data, &opcodes);
	struct cursor cursor = cursor_over("bytecode offsets", strbuf_str(&sizes), 0);
	const struct v8_position *last = NULL;
	uint32_t offset = (uint32_t)cursor_uleb(&cursor); /* the prologue */
	for (size_t at = 0; at < opcodes.len && cursor.left; offset += (uint32_t)cursor_uleb(&cursor)) {
		const struct v8_position *position = v8_find_position(of_bytecode, (uint32_t)at);
		if (position && position != last)
			vec_push(positions, (struct v8_position){offset, position->character, -1, 0});
		last = position;
		uint8_t opcode = (uint8_t)opcodes.data[at];
		size_t scale = opcode < PREFIXES && ++at < opcodes.len ? 1 + opcode % 2 : 0;
		uint8_t size =
			at < opcodes.len ? heap->file->bytecode_sizes[scale][(uint8_t)opcodes.data[at]] : 0;
		if (!size) {
			positions->len = 0;
			return;
		}
		at += size;
	}
}

struct v8_position *v8_find_position(const v8_position_vec *positions, uint32_t offset)
{
	size_t after = PARTITION_POINT(i, positions->len, positions->data[i].offset <= offset);
	return after ? &positions->data[after - 1] : NULL;
}
