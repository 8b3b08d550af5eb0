#include "formats/cairn/chunk_reader.h"

#include <endian.h>
#include <sys/param.h>

/* A fuzzer would never get past a checksum. */
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
#define CHECKSUMS_COUNT false
#else
#define CHECKSUMS_COUNT true
#endif

static struct cursor little_endian(struct str bytes)
{
	struct cursor cursor = cursor_over("", bytes, 0);
	cursor.swap = BYTE_ORDER != LITTLE_ENDIAN;
	return cursor;
}

struct error *chunk_reader_init(struct chunk_reader *chunk, struct input *input)
{
	*chunk = (struct chunk_reader){.input = input, .decompressor = ZSTD_createDCtx()};
	if (!chunk->decompressor)
		alloc_failed();
	struct cursor header = little_endian(input_peek(input, CAIRN_MAGIC.len + sizeof(uint32_t)));
	cursor_skip(&header, CAIRN_MAGIC.len);
	uint32_t version = cursor_u32(&header);
	if (header.failed || version == 0)
		return error_new("%s: the header is damaged or cut short", input_name(input));
	if (version > CAIRN_FORMAT_VERSION)
		return error_new(
			"%s: format version %u is from a newer Cairn; this one reads up to version %d",
			input_name(input), version, CAIRN_FORMAT_VERSION);
	input_skip(input, header.offset);
	return NULL;
}

void chunk_reader_deinit(struct chunk_reader *chunk)
{
	ZSTD_freeDCtx(chunk->decompressor);
	strbuf_deinit(&chunk->raw);
}

size_t chunk_rows_ahead(const struct chunk_reader *chunk, enum cairn_table table)
{
	enum { MOST_ROWS_PER_BYTE = 64 }; /* that a header is believed */
	struct cursor file =
		little_endian(input_is_whole(chunk->input) ? input_peek(chunk->input, 1) : STR(""));
	size_t total = 0;
	while (file.left) {
		struct cursor header = cursor_slice(&file, CHUNK_HEADER_BYTES);
		uint32_t its_table = cursor_u32(&header), rows = cursor_u32(&header);
		cursor_u32(&header);
		size_t stored_size = cursor_bytes(&file, cursor_u32(&header)).len;
		total += its_table == table ? MIN(rows, MOST_ROWS_PER_BYTE * stored_size) : 0;
	}
	return total;
}

/* Columns past those that this version knows are passed over. */
static bool find_columns(struct chunk_reader *chunk)
{
	struct cursor sizes = little_endian(strbuf_str(&chunk->raw));
	uint64_t count = cursor_uleb(&sizes);
	struct cursor contents = sizes;
	chunk->column_count = count;
	for (uint64_t i = 0; i < count && !contents.failed; i++)
		cursor_uleb(&contents);
	for (size_t i = 0; i < MOST_CHUNK_COLUMNS; i++) {
		chunk->columns[i] = cursor_slice(&contents, i < count ? cursor_uleb(&sizes) : 0);
		chunk->previous[i] = 0;
	}
	return !contents.failed;
}

struct error *chunk_read(struct chunk_reader *chunk)
{
	chunk->offset = input_offset(chunk->input);
	struct cursor header = little_endian(input_peek(chunk->input, CHUNK_HEADER_BYTES));
	chunk->table = cursor_u32(&header);
	chunk->rows = cursor_u32(&header);
	uint32_t raw_size = cursor_u32(&header), stored_size = cursor_u32(&header);
	uint64_t checksum = cursor_u64(&header);
	if (chunk->rows > MOST_CHUNK_ROWS || raw_size > MOST_CHUNK_BYTES || stored_size > MOST_CHUNK_BYTES)
		return error_new("a chunk's header is damaged");
	struct str bytes = input_peek(chunk->input, CHUNK_HEADER_BYTES + stored_size);
	struct str stored = str_head(str_skip(bytes, CHUNK_HEADER_BYTES), stored_size);
	chunk->is_cut_short = header.failed || stored.len < stored_size;
	if (chunk->is_cut_short)
		return error_new("the file is cut short, or its recording did not finish");
	if (CHECKSUMS_COUNT && checksum != chunk_checksum(bytes.ptr, stored))
		return error_new("a chunk's checksum is wrong");
	chunk->raw.len = 0;
	vec_reserve(&chunk->raw, raw_size);
	if (ZSTD_decompressDCtx(chunk->decompressor, chunk->raw.data, raw_size, stored.ptr, stored.len) !=
	    raw_size)
		return error_new("a chunk cannot be decompressed");
	chunk->raw.len = raw_size;
	input_skip(chunk->input, CHUNK_HEADER_BYTES + stored_size);
	return find_columns(chunk) ? NULL : error_new("a chunk's columns run past its end");
}
