/* Packs rows of numbers into the compressed, checksummed chunks of a .cairn file. */
#pragma once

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
	unsigned column, column_count;
	struct strbuf columns[MOST_COLUMNS], stored;
	uint64_t previous[MOST_COLUMNS];
};

/* Writes the file's header. */
void chunk_writer_init(struct chunk_writer *chunk, FILE *file);
void chunk_writer_deinit(struct chunk_writer *chunk);

void chunk_end_row(struct chunk_writer *chunk, enum cairn_table table);
/* Writes out the rows so far. Call it before the first row of another table. */
void chunk_flush(struct chunk_writer *chunk);

static inline void chunk_put(struct chunk_writer *chunk, uint64_t value)
{
	strbuf_add_uleb(&chunk->columns[chunk->column++], value);
}

/* As its difference from the row before. */
static inline void chunk_put_delta(struct chunk_writer *chunk, uint64_t value)
{
	uint64_t delta = value - chunk->previous[chunk->column];
	chunk->previous[chunk->column] = value;
	chunk_put(chunk, zigzag(delta));
}

static inline void chunk_put_bytes(struct chunk_writer *chunk, struct str bytes)
{
	strbuf_add(&chunk->columns[chunk->column++], bytes);
}
