/* Unpacks the chunks of a .cairn file into rows of numbers. */
#pragma once

#include <assert.h>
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
	uint64_t column_count;
	struct cursor columns[MOST_CHUNK_COLUMNS];
	uint64_t previous[MOST_CHUNK_COLUMNS];
	struct strbuf raw;
	bool is_cut_short; /* the input ended before the last chunk did */
	bool bad_value;
};

/* Reads the file's header. */
struct error *chunk_reader_init(struct chunk_reader *chunk, struct input *input);
void chunk_reader_deinit(struct chunk_reader *chunk);
/* About how many rows of a table are still to come; 0 if the input is a stream. Nothing is verified. */
size_t chunk_rows_ahead(const struct chunk_reader *chunk, enum cairn_table table);
struct error *chunk_read(struct chunk_reader *chunk);

static inline struct cursor *chunk_next_column(struct chunk_reader *chunk)
{
	assert(chunk->column < MOST_CHUNK_COLUMNS);
	return &chunk->columns[chunk->column++];
}

static inline bool chunk_has_column(const struct chunk_reader *chunk)
{
	return chunk->column < chunk->column_count;
}

static inline uint64_t chunk_get(struct chunk_reader *chunk)
{
	struct cursor *column = chunk_next_column(chunk);
	/* Nearly all numbers take one byte. */
	if (__builtin_expect(column->left && !(*column->at & 0x80), 1))
		return cursor_u8(column);
	uint64_t value = cursor_uleb(column);
	chunk->bad_value |= column->failed;
	return value;
}

static inline uint64_t chunk_get_delta(struct chunk_reader *chunk)
{
	uint64_t delta = unzigzag(chunk_get(chunk));
	return chunk->previous[chunk->column - 1] += delta;
}

/* From a trailing column that the chunk need not have: 0 without it. */
static inline uint64_t chunk_get_optional(struct chunk_reader *chunk)
{
	return chunk_has_column(chunk) ? chunk_get(chunk) : 0;
}

static inline struct str chunk_get_bytes(struct chunk_reader *chunk, uint64_t size)
{
	struct cursor *column = chunk_next_column(chunk);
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
