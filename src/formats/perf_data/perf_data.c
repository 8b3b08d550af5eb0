/* The perf.data format: its two framings, file and pipe, and the zstd stream that may run through either. */
#include <inttypes.h>
#include <zstd.h>

#include "formats/perf_data/order.h"
#include "formats/perf_data/replay.h"

enum {
	FIRST_PERF_RECORD = 64, /* lower types are the kernel's */
	RECORD_TRACING_DATA = 66,
	RECORD_FINISHED_ROUND = 68,
	RECORD_AUXTRACE = 71,
	RECORD_COMPRESSED = 81,
	RECORD_COMPRESSED2 = 83,
	UNPACKED_BYTES = 1 << 20,
};

struct reader {
	struct input *input;
	struct perf_header header;
	struct record_order order;
	struct replay replay;
	ZSTD_DStream *decompressor;
	struct strbuf unpacked; /* may end with the start of a record */
};

static void reader_deinit(struct reader *reader)
{
	perf_header_deinit(&reader->header);
	ZSTD_freeDStream(reader->decompressor);
	strbuf_deinit(&reader->unpacked);
}

static void deliver(void *replay, const struct perf_record *record)
{
	replay_record(replay, record);
}

static void take_kernel_record(struct reader *reader, const struct perf_record *record, bool lasting)
{
	const struct perf_event *event = perf_events_of_record(&reader->header.events, record);
	struct perf_sample fields = {0};
	/* Without sample_id_all only samples have times, and the file's order is all there is to go by. */
	if (event && event->attr.sample_id_all)
		(record->type == PERF_RECORD_SAMPLE ? perf_sample_decode
						    : perf_trailer_decode)(&event->attr, record, &fields);
	if (fields.time && fields.time != UINT64_MAX)
		record_order_add(&reader->order, record, fields.time, lasting);
	else
		replay_record(&reader->replay, record);
}

static struct error *take_record(struct reader *reader, const struct perf_record *record, bool lasting)
{
	if (record->type < FIRST_PERF_RECORD)
		take_kernel_record(reader, record, lasting);
	else if (record->type == RECORD_FINISHED_ROUND)
		record_order_end_round(&reader->order);
	else
		return perf_header_apply(&reader->header, record);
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

static struct error *take_unpacked(struct reader *reader)
{
	struct cursor records = cursor_over("", strbuf_str(&reader->unpacked), 0);
	while (claimed_size((struct str){records.at, records.left}) <= records.left) {
		struct perf_record record;
		if (!perf_record_read(&records, &record))
			return error_new("a compressed record has an impossible length");
		TRY(take_record(reader, &record, false));
	}
	memmove(reader->unpacked.data, records.at, records.left);
	reader->unpacked.len = records.left;
	return NULL;
}

static struct error *take_compressed(struct reader *reader, const struct perf_record *record)
{
	struct cursor body = record->body;
	struct str packed =
		cursor_bytes(&body, record->type == RECORD_COMPRESSED2 ? cursor_u64(&body) : body.left);
	if (body.failed)
		return error_new("compressed data runs past its record");
	if (!reader->decompressor && !(reader->decompressor = ZSTD_createDStream()))
		alloc_failed();
	ZSTD_inBuffer from = {packed.ptr, packed.len, 0};
	for (bool filled = true; filled || from.pos < from.size;) {
		vec_reserve(&reader->unpacked, UNPACKED_BYTES);
		ZSTD_outBuffer to = {reader->unpacked.data, reader->unpacked.cap, reader->unpacked.len};
		size_t status = ZSTD_decompressStream(reader->decompressor, &to, &from);
		if (ZSTD_isError(status))
			return error_new("damaged zstd data: %s", ZSTD_getErrorName(status));
		filled = to.pos == to.size;
		reader->unpacked.len = to.pos;
		TRY(take_unpacked(reader));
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

static struct error *read_record(struct reader *reader)
{
	size_t size = claimed_size(input_peek(reader->input, sizeof(struct perf_event_header)));
	if (size < sizeof(struct perf_event_header))
		return error_new("a record has the impossible length %zu", size);
	struct cursor bytes = cursor_over("", input_peek(reader->input, size), 0);
	struct perf_record record;
	if (!perf_record_read(&bytes, &record))
		return error_new("the file is cut short");
	if (record.type == 0 || record.type > UINT8_MAX)
		return error_new("no record starts here, so the length of the one before is damaged");
	if (record.type == RECORD_COMPRESSED || record.type == RECORD_COMPRESSED2)
		TRY(take_compressed(reader, &record));
	else
		TRY(take_record(reader, &record, input_is_whole(reader->input)));
	uint64_t trailing = trailing_bytes(&record);
	input_skip(reader->input, size);
	return input_skip(reader->input, trailing) ? NULL : error_new("the file is cut short");
}

/* Reads up to the offset `end`, or if that is 0 for as long as there is input. */
static struct error *read_records(struct reader *reader, uint64_t end)
{
	struct input *input = reader->input;
	while (end ? input_offset(input) < end : input_peek(input, 1).len > 0) {
		uint64_t offset = input_offset(input);
		struct error *err = read_record(reader);
		if (err)
			return error_wrap(err, "%s+0x%" PRIx64, input_name(input), offset);
	}
	return NULL;
}

/* Reads up to the first record, and gives the offset at which the records end, or 0 if nothing says. */
static struct error *read_start(struct reader *reader, struct builder *builder, uint64_t *end)
{
	const char *name = input_name(reader->input);
	struct cursor start = cursor_over(name, input_peek(reader->input, PERF_PIPE_HEADER_BYTES), 0);
	if (str_equal(cursor_bytes(&start, PERF_MAGIC.len), PERF_SWAPPED_MAGIC))
		return error_new("%s: recorded on a big-endian machine, which Cairn cannot read; give it the "
				 "output of 'perf script' instead",
				 name);
	struct perf_data_section data = {.offset = PERF_PIPE_HEADER_BYTES};
	if (cursor_u64(&start) != PERF_PIPE_HEADER_BYTES) {
		/* The names and build ids come last. */
		TRY(input_make_whole(reader->input));
		TRY(perf_header_read(&reader->header, cursor_over(name, input_peek(reader->input, 1), 0),
				     &data));
		if (!data.size)
			builder_warn(builder,
				     "%s: perf did not finish this file; showing the samples that are there",
				     name);
	}
	input_skip(reader->input, data.offset);
	if (!data.size || __builtin_add_overflow(data.offset, data.size, end))
		*end = 0;
	return NULL;
}

static struct error *read_perf_data(const struct source *source, struct builder *builder)
{
	SCOPED(reader_deinit) struct reader reader = {.input = source->input};
	perf_header_init(&reader.header);
	reader.replay = (struct replay){.header = &reader.header, .builder = builder, .source = source};
	reader.order = (struct record_order){.deliver = deliver, .context = &reader.replay};
	uint64_t end = 0;
	TRY(read_start(&reader, builder, &end));
	struct error *err = read_records(&reader, end);
	record_order_finish(&reader.order);
	replay_finish(&reader.replay);
	if (!reader.header.events.list.len)
		return err ? err
			   : error_new("%s: the stream ends before it describes any event", source->path);
	builder_warn_error(builder, err, "showing the samples before that");
	return NULL;
}

static enum fit sniff(struct str head)
{
	struct str magic = str_head(head, PERF_MAGIC.len);
	bool fits = str_equal(magic, PERF_MAGIC) || str_equal(magic, PERF_OLD_MAGIC) ||
		    str_equal(magic, PERF_SWAPPED_MAGIC);
	return fits ? FIT_CERTAIN : FIT_NONE;
}

const struct format perf_data_format = {
	.name = "perf-data",
	.description = "perf.data, as a file or a pipe",
	.is_binary = true,
	.depth_limit = LIMITED_BY_PERF,
	.sniff = sniff,
	.read = read_perf_data,
};
