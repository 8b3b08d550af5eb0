/* Unpacks the chunks of a .cairn file into rows of numbers. */
#pragma once

#include <zstd.h>

#include "base/cursor.h"
#include "base/input.h"
#include "base/strbuf.h"
#include "formats/cairn/layout.h"

/* Take a row with one chunk_get_X() for each column, in order, and then call chunk_next_row(). */
struct chunk_reader {
	struct input *input;
	ZSTD_DCtx *decompressor;
	uint64_t offset; /* of the present chunk */
	uint32_t table, rows;
	unsigned column;
	struct cursor columns[MOST_COLUMNS];
	uint64_t previous[MOST_COLUMNS];
	struct strbuf raw;
	bool bad_value;
};

/* Reads the file's header. */
struct error *chunk_reader_init(struct chunk_reader *chunk, struct input *input);
void chunk_reader_deinit(struct chunk_reader *chunk);
struct error *chunk_read(struct chunk_reader *chunk);

static inline uint64_t chunk_get(struct chunk_reader *chunk)
{
	struct cursor *column = &chunk->columns[chunk->column++];
	uint64_t value = cursor_uleb(column);
	chunk->bad_value |= column->failed;
	return value;
}

static inline uint64_t chunk_get_delta(struct chunk_reader *chunk)
{
	uint64_t *previous = &chunk->previous[chunk->column];
	return *previous += unzigzag(chunk_get(chunk));
}

static inline struct str chunk_get_bytes(struct chunk_reader *chunk, uint64_t size)
{
	struct cursor *column = &chunk->columns[chunk->column++];
	struct str bytes = cursor_bytes(column, size);
	chunk->bad_value |= column->failed;
	return bytes;
}

/* `value`, which must be below `bound`; otherwise 0, and the row is bad. */
static inline uint32_t chunk_check(struct chunk_reader *chunk, uint64_t value, uint64_t bound)
{
	chunk->bad_value |= value >= bound;
	return value < bound ? (uint32_t)value : 0;
}

static inline void chunk_next_row(struct chunk_reader *chunk)
{
	chunk->column = 0;
}
