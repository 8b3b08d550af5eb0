#include "formats/cairn/unfinished.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "formats/cairn/chunk_reader.h"
#include "formats/cairn/chunk_writer.h"

struct extent {
	bool is_ours, has_metrics, is_finished;
	uint64_t whole_bytes;
};

static struct extent measure(const char *path)
{
	struct extent extent = {0};
	AUTO(input_destroy) struct input *input = NULL;
	error_destroy(input_open(path, &input));
	if (!input || !input_is_whole(input) ||
	    !str_starts_with(input_peek(input, CAIRN_MAGIC.len), CAIRN_MAGIC))
		return extent;
	SCOPED(chunk_reader_deinit) struct chunk_reader chunk;
	AUTO(error_destroy) struct error *err = chunk_reader_init(&chunk, input);
	extent.is_ours = !err;
	while (!err && !extent.is_finished && !(err = chunk_read(&chunk))) {
		extent.whole_bytes = input_offset(input);
		extent.has_metrics |= chunk.table == TABLE_METRICS;
		extent.is_finished = chunk.table == TABLE_END;
	}
	return extent;
}

bool cairn_file_is_finished(const char *path)
{
	return measure(path).is_finished;
}

static bool append_end(FILE *file, uint64_t offset)
{
	if (ftruncate(fileno(file), (off_t)offset) < 0 || fseeko(file, (off_t)offset, SEEK_SET) < 0)
		return false;
	SCOPED(chunk_writer_deinit) struct chunk_writer chunk;
	chunk_writer_init_within(&chunk, file);
	chunk_put(&chunk, 0);
	chunk_end_row(&chunk, TABLE_END);
	chunk_flush(&chunk);
	return fflush(file) == 0;
}

struct error *cairn_file_seal(const char *path)
{
	struct stat status;
	if (lstat(path, &status) < 0 || !S_ISREG(status.st_mode))
		return NULL;
	struct extent extent = measure(path);
	if (extent.is_finished || (!extent.is_ours && status.st_size))
		return NULL;
	if (!extent.has_metrics)
		return unlink(path) < 0 ? error_errno("cannot remove %s", path) : NULL;
	FILE *file = fopen(path, "r+e");
	struct error *err =
		file && append_end(file, extent.whole_bytes) ? NULL : error_errno("cannot finish %s", path);
	if (file)
		fclose(file);
	return err;
}
