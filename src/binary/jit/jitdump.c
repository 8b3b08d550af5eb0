/* The jitdump format: a header, then records of a type, a size and a time. */
#include <inttypes.h>

#include "base/cursor.h"
#include "binary/jit/jit_code.h"

#define MAGIC 0x4A695444

enum { CODE_LOAD, CODE_MOVE, CODE_DEBUG_INFO, CODE_CLOSE, CODE_UNWINDING_INFO };
enum { LARGEST_KEPT = 1 << 20 };
enum { HEADER_BYTES = 40, RECORD_HEAD_BYTES = 16, FLAG_CPU_TIMESTAMPS = 1 };

static struct error *read_header(struct jitdump_reader *reader, struct str *unread)
{
	struct cursor header = cursor_over("jitdump", *unread, 0);
	uint32_t magic = cursor_u32(&header);
	header.swap = reader->swap = magic != MAGIC;
	cursor_skip(&header, 4); /* version */
	uint32_t size = cursor_u32(&header);
	cursor_skip(&header, 20); /* machine, padding, pid, time */
	reader->has_cpu_timestamps = cursor_u64(&header) & FLAG_CPU_TIMESTAMPS;
	if ((reader->swap && bswap_32(magic) != MAGIC) || size < HEADER_BYTES)
		return error_new("not a jitdump file");
	if (size <= unread->len) {
		reader->offset = size;
		*unread = str_skip(*unread, size);
	}
	return NULL;
}

static int compare_lines(const void *a, const void *b, void *context)
{
	(void)context;
	return COMPARE(((const struct jit_line *)a)->offset, ((const struct jit_line *)b)->offset);
}

/* The lines of a piece of code come just before the code itself. */
static void read_lines(struct jitdump_reader *reader, struct jit_codes *codes, struct cursor *record)
{
	reader->lines_address = cursor_u64(record);
	reader->lines.len = 0;
	for (uint64_t count = cursor_u64(record); count && !record->failed; count--) {
		struct jit_line line = {.offset = cursor_u64(record) - reader->lines_address};
		line.frame.line = cursor_u32(record);
		cursor_skip(record, 4); /* discriminator */
		struct str file = cursor_string(record);
		bool repeats = str_equal(file, STR("\xff")) && reader->lines.len;
		line.frame.file = repeats ? vec_last(&reader->lines).frame.file : jit_codes_text(codes, file);
		vec_push(&reader->lines, line);
	}
	if (record->failed)
		reader->lines.len = 0;
	vec_sort(&reader->lines, compare_lines, NULL);
}

static void attach_lines(struct jitdump_reader *reader, struct jit_codes *codes, struct jit_code *code)
{
	struct jit_line *lines = arena_alloc(&codes->arena, reader->lines.len * sizeof *lines);
	vec_foreach (line, &reader->lines) {
		struct symbol_frame frame = *code->frame;
		frame.file = line->frame.file;
		frame.line = line->frame.line;
		lines[code->line_count++] = (struct jit_line){line->offset, frame};
	}
	code->lines = lines;
	reader->lines.len = 0;
}

/* The next `size` bytes of the record, unless it lacks them or they are too many to analyse. */
static struct jit_extent extent_of(const struct jitdump_reader *reader, const struct cursor *record,
				   uint64_t size)
{
	return (struct jit_extent){reader->fd,
				   size <= record->left && size <= LARGEST_KEPT ? (uint32_t)size : 0,
				   record->offset};
}

/* It holds .eh_frame and then .eh_frame_hdr, and comes before the code that it describes. */
static void read_unwinding(struct jitdump_reader *reader, struct cursor *record)
{
	uint64_t size = cursor_u64(record), header_size = cursor_u64(record);
	cursor_skip(record, 8); /* how much of it is mapped */
	reader->eh_frame = extent_of(reader, record, size - header_size);
}

static void read_load(struct jitdump_reader *reader, struct jit_codes *codes, struct cursor *record,
		      int64_t time)
{
	struct jit_code code = {.time = time};
	cursor_skip(record, 16); /* pid, tid, vma */
	code.start = cursor_u64(record);
	code.size = cursor_u64(record);
	uint64_t index = cursor_u64(record);
	code.frame = jit_codes_frame(codes, cursor_string(record));
	code.bytes = extent_of(reader, record, code.size);
	code.eh_frame = reader->eh_frame;
	reader->eh_frame.size = 0;
	if (reader->lines.len && reader->lines_address == code.start)
		attach_lines(reader, codes, &code);
	if (!record->failed)
		*map_slot(&reader->codes_by_index, index) = (uint32_t)vec_push(&codes->list, code);
}

static void read_move(const struct jitdump_reader *reader, struct jit_codes *codes, struct cursor *record,
		      int64_t time)
{
	cursor_skip(record, 24); /* pid, tid, vma, old address */
	uint64_t start = cursor_u64(record), size = cursor_u64(record);
	uint32_t moved = map_get(&reader->codes_by_index, cursor_u64(record));
	if (moved == NO_ID || record->failed)
		return;
	struct jit_code code = codes->list.data[moved];
	code.start = start;
	code.size = size;
	code.time = time;
	vec_push(&codes->list, code);
}

struct error *jitdump_read(struct jitdump_reader *reader, struct jit_codes *codes, struct str *unread)
{
	if (!reader->offset && unread->len >= HEADER_BYTES)
		TRY(read_header(reader, unread));
	while (reader->offset && unread->len >= RECORD_HEAD_BYTES) {
		struct cursor rest = cursor_over("jitdump", *unread, reader->offset);
		rest.swap = reader->swap;
		uint32_t type = cursor_u32(&rest), size = cursor_u32(&rest);
		int64_t time = (int64_t)cursor_u64(&rest);
		if (size < RECORD_HEAD_BYTES)
			return error_new("damaged record at offset %" PRIu64, reader->offset);
		struct cursor record = cursor_slice(&rest, size - RECORD_HEAD_BYTES);
		if (record.failed)
			break;
		/* A count of CPU cycles cannot be compared with a sample's time. */
		time = reader->has_cpu_timestamps ? INT64_MIN : time;
		if (type == CODE_LOAD)
			read_load(reader, codes, &record, time);
		else if (type == CODE_MOVE)
			read_move(reader, codes, &record, time);
		else if (type == CODE_DEBUG_INFO)
			read_lines(reader, codes, &record);
		else if (type == CODE_UNWINDING_INFO)
			read_unwinding(reader, &record);
		reader->offset += size;
		*unread = str_skip(*unread, size);
	}
	return NULL;
}

void jitdump_reader_deinit(struct jitdump_reader *reader)
{
	vec_deinit(&reader->lines);
	map_deinit(&reader->codes_by_index);
}
