/* The perf.data format, in its three framings: a file, a pipe and a folder. */
#include "formats/perf_data/folder.h"
#include "formats/perf_data/replay.h"

struct reader {
	struct input *input;
	struct perf_header header;
	struct record_order order;
	struct replay replay;
	struct perf_file file;
};

static void reader_deinit(struct reader *reader)
{
	perf_header_deinit(&reader->header);
	perf_file_deinit(&reader->file);
}

static void deliver(void *replay, const struct perf_record *record)
{
	replay_record(replay, record);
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
			builder_warn_unfinished(builder, error_new("%s: perf did not finish this file", name),
						"showing the samples that are there");
	}
	input_skip(reader->input, data.offset);
	if (!data.size || __builtin_add_overflow(data.offset, data.size, end))
		*end = 0;
	return NULL;
}

static struct error *read_file(const struct source *source, struct builder *builder)
{
	SCOPED(reader_deinit) struct reader reader = {.input = source->input};
	perf_header_init(&reader.header);
	reader.replay = (struct replay){.header = &reader.header, .builder = builder, .source = source};
	reader.order = (struct record_order){.deliver = deliver, .context = &reader.replay};
	uint64_t end = 0;
	TRY(read_start(&reader, builder, &end));
	reader.file =
		(struct perf_file){.input = source->input, .header = &reader.header, .order = &reader.order};
	struct error *err = perf_file_read(&reader.file, end);
	AUTO(free) char *folder = xasprintf("%.*s", STR_ARG(path_folder(source->path)));
	if (reader.header.is_one_of_many)
		perf_folder_read(folder, &reader.header, &reader.order, builder);
	record_order_finish(&reader.order);
	replay_finish(&reader.replay);
	perf_header_describe(&reader.header, builder);
	if (!reader.header.events.list.len)
		return err ? err
			   : error_new("%s: the stream ends before it describes any event", source->path);
	builder_warn_unfinished(builder, err, "showing the samples before that");
	return NULL;
}

static struct error *open_header(const char *folder, struct input **input)
{
	AUTO(free) char *path = xasprintf("%s/" PERF_FOLDER_HEADER, folder);
	return input_open(path, input);
}

static struct error *read_perf_data(const struct source *source, struct builder *builder)
{
	if (source->input)
		return read_file(source, builder);
	AUTO(input_destroy) struct input *input = NULL;
	TRY(open_header(source->path, &input));
	return read_file(&(struct source){input_name(input), input, .options = source->options}, builder);
}

static enum fit sniff(struct str head)
{
	struct str magic = str_head(head, PERF_MAGIC.len);
	bool fits = str_equal(magic, PERF_MAGIC) || str_equal(magic, PERF_OLD_MAGIC) ||
		    str_equal(magic, PERF_SWAPPED_MAGIC);
	return fits ? FIT_CERTAIN : FIT_NONE;
}

static enum fit sniff_folder(const char *path)
{
	AUTO(input_destroy) struct input *input = NULL;
	error_destroy(open_header(path, &input));
	return input ? sniff(input_peek(input, PERF_MAGIC.len)) : FIT_NONE;
}

const struct format perf_data_format = {
	.name = "perf-data",
	.description = "perf.data, as a file, a pipe or a folder",
	.is_binary = true,
	.depth_limit = LIMITED_BY_PERF,
	.sniff = sniff,
	.sniff_folder = sniff_folder,
	.read = read_perf_data,
};
