/* Packs rows of numbers into the compressed, checksummed chunks of a .cairn file. */
#pragma once

#include <assert.h>
#include <stdio.h>
#include <zstd.h>

#include "base/strbuf.h"
#include "formats/cairn/layout.h"

/* Fill a row with one chunk_put_X() for each column, in order, and then call chunk_end_row(). */
struct chunk_writer {
	FILE *file;
	ZSTD_CCtx *compressor;
	enum cairn_table table;
	uint32_t rows;
	unsigned column;
	unsigned column_count; /* up to the last that the chunk needs */
	struct strbuf columns[MOST_CHUNK_COLUMNS], stored;
	uint64_t previous[MOST_CHUNK_COLUMNS];
};

/* Writes the file's header. */
void chunk_writer_init(struct chunk_writer *chunk, FILE *file);
/* For a file that has its header already. */
void chunk_writer_init_within(struct chunk_writer *chunk, FILE *file);
void chunk_writer_deinit(struct chunk_writer *chunk);

void chunk_end_row(struct chunk_writer *chunk, enum cairn_table table);
/* Writes out the rows so far. Call it before the first row of another table. */
void chunk_flush(struct chunk_writer *chunk);

static inline struct strbuf *chunk_take_column(struct chunk_writer *chunk, bool is_needed)
{
	assert(chunk->column < MOST_CHUNK_COLUMNS);
	if (is_needed && chunk->column_count <= chunk->column)
		chunk->column_count = chunk->column + 1;
	return &chunk->columns[chunk->column++];
}

static inline void chunk_put(struct chunk_writer *chunk, uint64_t value)
{
	strbuf_add_uleb(chunk_take_column(chunk, true), value);
}

/* Into a trailing column, which is left out of a chunk in which it is all 0. */
static inline void chunk_put_optional(struct chunk_writer *chunk, uint64_t value)
{
	strbuf_add_uleb(chunk_take_column(chunk, value != 0), value);
}

/* As its difference from the row before. */
static inline void chunk_put_delta(struct chunk_writer *chunk, uint64_t value)
{
	struct strbuf *column = chunk_take_column(chunk, true);
	uint64_t *previous = &chunk->previous[chunk->column - 1];
	strbuf_add_uleb(column, zigzag(value - *previous));
	*previous = value;
}

static inline void chunk_put_bytes(struct chunk_writer *chunk, struct str bytes)
{
	strbuf_add(chunk_take_column(chunk, true), bytes);
}
