#include "formats/cairn/chunk_writer.h"

#include <endian.h>

/* Small chunks, as a recording makes, are cheap to squeeze hard; large ones must be quick. */
enum { SMALL_CHUNK_BYTES = 256 << 10, SMALL_CHUNK_LEVEL = 7, LARGE_CHUNK_LEVEL = 3 };

void chunk_writer_init_within(struct chunk_writer *chunk, FILE *file)
{
	*chunk = (struct chunk_writer){.file = file, .compressor = ZSTD_createCCtx()};
	if (!chunk->compressor)
		alloc_failed();
}

void chunk_writer_init(struct chunk_writer *chunk, FILE *file)
{
	chunk_writer_init_within(chunk, file);
	uint32_t version = htole32(CAIRN_FORMAT_VERSION);
	fwrite(CAIRN_MAGIC.ptr, 1, CAIRN_MAGIC.len, file);
	fwrite(&version, sizeof version, 1, file);
}

void chunk_writer_deinit(struct chunk_writer *chunk)
{
	ZSTD_freeCCtx(chunk->compressor);
	for (size_t i = 0; i < MOST_CHUNK_COLUMNS; i++)
		strbuf_deinit(&chunk->columns[i]);
	strbuf_deinit(&chunk->stored);
}

void chunk_end_row(struct chunk_writer *chunk, enum cairn_table table)
{
	chunk->table = table;
	chunk->column = 0;
	/* Only the second column of strings can be large for its number of rows. */
	if (++chunk->rows == MOST_CHUNK_ROWS || chunk->columns[1].len > MOST_CHUNK_BYTES / 8)
		chunk_flush(chunk);
}

static void compress_piece(struct chunk_writer *chunk, struct str piece, ZSTD_EndDirective directive)
{
	ZSTD_inBuffer from = {piece.ptr, piece.len, 0};
	for (size_t pending = 1; pending;) {
		vec_reserve(&chunk->stored, ZSTD_compressBound(piece.len));
		ZSTD_outBuffer to = {chunk->stored.data, chunk->stored.cap, chunk->stored.len};
		pending = ZSTD_compressStream2(chunk->compressor, &to, &from, directive);
		if (ZSTD_isError(pending))
			alloc_failed();
		chunk->stored.len = to.pos;
	}
}

/* Each column ends a zstd block, and so gets entropy tables of its own. Gives the raw size. */
static size_t compress_columns(struct chunk_writer *chunk)
{
	SCOPED(strbuf_deinit) struct strbuf directory = {0};
	strbuf_add_uleb(&directory, chunk->column_count);
	size_t size = 0;
	for (size_t i = 0; i < chunk->column_count; i++) {
		strbuf_add_uleb(&directory, chunk->columns[i].len);
		size += chunk->columns[i].len;
	}
	size += directory.len;
	ZSTD_CCtx_setParameter(chunk->compressor, ZSTD_c_compressionLevel,
			       size <= SMALL_CHUNK_BYTES ? SMALL_CHUNK_LEVEL : LARGE_CHUNK_LEVEL);
	ZSTD_CCtx_setPledgedSrcSize(chunk->compressor, size);
	chunk->stored.len = 0;
	compress_piece(chunk, strbuf_str(&directory), ZSTD_e_flush);
	for (size_t i = 0; i < chunk->column_count; i++)
		compress_piece(chunk, strbuf_str(&chunk->columns[i]), ZSTD_e_flush);
	compress_piece(chunk, STR(""), ZSTD_e_end);
	return size;
}

void chunk_flush(struct chunk_writer *chunk)
{
	if (!chunk->rows)
		return;
	size_t raw_size = compress_columns(chunk);
	uint32_t header[] = {htole32(chunk->table), htole32(chunk->rows), htole32((uint32_t)raw_size),
			     htole32((uint32_t)chunk->stored.len)};
	uint64_t checksum = htole64(chunk_checksum((const char *)header, strbuf_str(&chunk->stored)));
	fwrite(header, sizeof header, 1, chunk->file);
	fwrite(&checksum, sizeof checksum, 1, chunk->file);
	fwrite(chunk->stored.data, 1, chunk->stored.len, chunk->file);
	chunk->rows = chunk->column_count = 0;
	for (size_t i = 0; i < MOST_CHUNK_COLUMNS; i++)
		chunk->columns[i].len = chunk->previous[i] = 0;
}
