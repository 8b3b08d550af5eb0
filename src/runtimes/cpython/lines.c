#include "runtimes/cpython/lines.h"

#include "base/cursor.h"

#define INSTRUCTION_BYTES 2
#define NO_LINE_IN_3_10 (-128)
#define LAST_LINE_BYTES 512 /* 3.9 does not say where its last line ends */

/* The kinds of entry from 3.11; the lower ones have columns on the same line. */
enum { ONE_LINE = 10, NO_COLUMNS = 13, LONG_FORM, NO_LOCATION };

static void add_range(struct python_lines *lines, uint32_t line, uint32_t size)
{
	if (size && (int32_t)line > 0 && line != vec_last(&lines->starts).line)
		vec_push(&lines->starts, (struct python_line){lines->end, line});
	lines->end += size;
}

/* Six bits at a time, and the sign lowest. */
static uint32_t read_line_change(struct cursor *cursor)
{
	uint32_t value = 0;
	for (unsigned shift = 0, byte = 0x40; byte & 0x40 && shift < 32; shift += 6)
		value |= ((byte = cursor_u8(cursor)) & 0x3f) << shift;
	return value & 1 ? -(value >> 1) : value >> 1;
}

/* Only the first byte of an entry has its top bit set, so the columns need no decoding. */
static void decode_locations(struct python_lines *lines, struct cursor cursor, uint32_t line)
{
	while (cursor.left) {
		uint8_t byte = cursor_u8(&cursor), kind = byte >> 3 & 15;
		if (!(byte & 0x80))
			continue;
		if (kind == NO_COLUMNS || kind == LONG_FORM)
			line += read_line_change(&cursor);
		else if (kind >= ONE_LINE && kind < NO_COLUMNS)
			line += kind - ONE_LINE;
		add_range(lines, kind == NO_LOCATION ? 0 : line, ((byte & 7) + 1) * INSTRUCTION_BYTES);
	}
}

/* Pairs of a size and a change of line, which 3.10 makes before those instructions and 3.9 after them. */
static void decode_pairs(struct python_lines *lines, struct cursor cursor, uint32_t line, bool changes_first)
{
	while (cursor.left >= 2) {
		uint32_t size = cursor_u8(&cursor), before = line;
		int8_t change = (int8_t)cursor_u8(&cursor);
		bool has_line = !changes_first || change != NO_LINE_IN_3_10;
		line += has_line ? (uint32_t)change : 0;
		add_range(lines, !has_line ? 0 : changes_first ? line : before, size);
	}
	if (!changes_first)
		add_range(lines, line, LAST_LINE_BYTES);
}

void python_lines_decode(struct python_lines *lines, struct str table, unsigned minor, uint32_t first_line)
{
	vec_push(&lines->starts, (struct python_line){0, first_line});
	struct cursor cursor = cursor_over("a line table", table, 0);
	if (minor >= 11)
		decode_locations(lines, cursor, first_line);
	else
		decode_pairs(lines, cursor, first_line, minor == 10);
}

uint32_t python_lines_find(const struct python_lines *lines, int32_t offset)
{
	size_t after = PARTITION_POINT(i, lines->starts.len, (int64_t)lines->starts.data[i].offset <= offset);
	return lines->starts.data[after ? after - 1 : 0].line;
}
