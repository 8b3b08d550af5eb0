#include "formats/perf_data/file.h"

#include <inttypes.h>
#include <sys/param.h>
#include <zstd.h>

#include "formats/perf_data/tracing_data.h"

enum {
	FIRST_PERF_RECORD = 64, /* lower types are the kernel's */
	RECORD_TRACING_DATA = 66,
	RECORD_FINISHED_ROUND = 68,
	RECORD_AUXTRACE = 71,
	RECORD_COMPRESSED = 81,
	RECORD_COMPRESSED2 = 83,
	UNPACKED_BYTES = 1 << 20,
	MOST_TRACING_BYTES = 64 << 20,
};

void perf_file_deinit(struct perf_file *file)
{
	ZSTD_freeDStream(file->decompressor);
	strbuf_deinit(&file->unpacked);
}

static void take_kernel_record(struct perf_file *file, const struct perf_record *record, bool lasting)
{
	const struct perf_event *event = perf_events_of_record(&file->header->events, record);
	struct perf_sample fields = {0};
	/* Without sample_id_all only samples have times, and the file's order is all there is to go by. */
	if (event && event->attr.sample_id_all)
		(record->type == PERF_RECORD_SAMPLE ? perf_sample_decode
						    : perf_trailer_decode)(&event->attr, record, &fields);
	if (fields.time && fields.time != UINT64_MAX) {
		file->latest = MAX(file->latest, fields.time);
		record_order_add(file->order, record, fields.time, lasting);
	} else {
		file->order->deliver(file->order->context, record);
	}
}

static struct error *take_record(struct perf_file *file, const struct perf_record *record, bool lasting)
{
	if (record->type < FIRST_PERF_RECORD)
		take_kernel_record(file, record, lasting);
	else if (record->type == RECORD_FINISHED_ROUND)
		record_order_end_round(file->order);
	else
		return perf_header_apply(file->header, record);
	return NULL;
}

/* The size that the record at the start of `bytes` claims; that of a header if there is not even one. */
static size_t claimed_size(struct str bytes)
{
	struct perf_event_header header = {.size = sizeof header};
	if (bytes.len >= sizeof header)
		memcpy(&header, bytes.ptr, sizeof header);
	return header.size;
}

static struct error *take_unpacked(struct perf_file *file)
{
	struct cursor records = cursor_over("", strbuf_str(&file->unpacked), 0);
	while (claimed_size((struct str){records.at, records.left}) <= records.left) {
		struct perf_record record;
		if (!perf_record_read(&records, &record))
			return error_new("a compressed record has an impossible length");
		TRY(take_record(file, &record, false));
	}
	memmove(file->unpacked.data, records.at, records.left);
	file->unpacked.len = records.left;
	return NULL;
}

static struct error *take_compressed(struct perf_file *file, const struct perf_record *record)
{
	struct cursor body = record->body;
	struct str packed =
		cursor_bytes(&body, record->type == RECORD_COMPRESSED2 ? cursor_u64(&body) : body.left);
	if (body.failed)
		return error_new("compressed data runs past its record");
	if (!file->decompressor && !(file->decompressor = ZSTD_createDStream()))
		alloc_failed();
	ZSTD_inBuffer from = {packed.ptr, packed.len, 0};
	for (bool filled = true; filled || from.pos < from.size;) {
		vec_reserve(&file->unpacked, UNPACKED_BYTES);
		ZSTD_outBuffer to = {file->unpacked.data, file->unpacked.cap, file->unpacked.len};
		size_t status = ZSTD_decompressStream(file->decompressor, &to, &from);
		if (ZSTD_isError(status))
			return error_new("damaged zstd data: %s", ZSTD_getErrorName(status));
		filled = to.pos == to.size;
		file->unpacked.len = to.pos;
		TRY(take_unpacked(file));
	}
	return NULL;
}

/* Two kinds of record are followed by data that their size leaves out. */
static uint64_t trailing_bytes(const struct perf_record *record)
{
	struct cursor body = record->body;
	if (record->type == RECORD_TRACING_DATA)
		return cursor_u32(&body);
	return record->type == RECORD_AUXTRACE ? cursor_u64(&body) : 0;
}

static struct error *read_record(struct perf_file *file)
{
	size_t size = claimed_size(input_peek(file->input, sizeof(struct perf_event_header)));
	if (size < sizeof(struct perf_event_header))
		return error_new("a record has the impossible length %zu", size);
	struct cursor bytes = cursor_over("", input_peek(file->input, size), 0);
	struct perf_record record;
	if (!perf_record_read(&bytes, &record))
		return error_new("the file is cut short");
	if (record.type == 0 || record.type > UINT8_MAX)
		return error_new("no record starts here, so the length of the one before is damaged");
	if (record.type == RECORD_COMPRESSED || record.type == RECORD_COMPRESSED2)
		TRY(take_compressed(file, &record));
	else
		TRY(take_record(file, &record, input_is_whole(file->input)));
	uint64_t trailing = trailing_bytes(&record);
	input_skip(file->input, size);
	if (record.type == RECORD_TRACING_DATA && trailing <= MOST_TRACING_BYTES)
		perf_read_tracing_data(
			&file->header->events,
			cursor_over("", str_head(input_peek(file->input, trailing), trailing), 0));
	return input_skip(file->input, trailing) ? NULL : error_new("the file is cut short");
}

struct error *perf_file_read(struct perf_file *file, uint64_t end)
{
	struct input *input = file->input;
	while (end ? input_offset(input) < end : input_peek(input, 1).len > 0) {
		uint64_t offset = input_offset(input);
		struct error *err = read_record(file);
		if (err)
			return error_wrap(err, "%s+0x%" PRIx64, input_name(input), offset);
	}
	return NULL;
}
