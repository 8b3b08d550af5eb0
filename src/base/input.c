#include "base/input.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>

#include "base/bounds.h"
#include "base/decompress.h"
#include "base/overwrite.h"

enum { READ_SIZE = 256 << 10, MILESTONE_BYTES = 8 << 20, MAGIC_BYTES = 4 };

struct input {
	char *name;
	int fd; /* -1 when `raw` holds all of the source */
	void *mapping;
	uint64_t source_size; /* 0 when unknown */

	/* The source's bytes that are at hand and not yet used. */
	struct str raw;
	struct strbuf raw_buffer;
	uint64_t raw_used;
	struct decompressor *decompressor;

	/* The reader's bytes that are at hand and not yet skipped. */
	struct str window;
	struct strbuf buffer;
	bool whole, ended, line_was_ended;
	uint64_t offset, line_number;

	uint64_t last_milestone;
	struct progress progress;
	struct error *error;
};

static struct error *past_limit(struct error *err)
{
	err->errnum = EFBIG;
	return err;
}

static void end_with(struct input *input, struct error *err)
{
	input->ended = true;
	if (!input->error)
		input->error = error_wrap(err, "%s", input->name);
	else
		error_destroy(err);
}

/* Appends to `buffer` within its spare capacity. False at the end of the source. */
static bool read_more(struct input *input, struct strbuf *buffer)
{
	if (input->fd < 0)
		return false;
	ssize_t got =
		TEMP_FAILURE_RETRY(read(input->fd, buffer->data + buffer->len, buffer->cap - buffer->len));
	if (got < 0)
		end_with(input, error_errno("cannot read"));
	if (got > 0)
		buffer->len += (size_t)got;
	return got > 0;
}

static struct input *input_create(const char *name, int fd, struct str raw)
{
	struct input *input = xmalloc(sizeof *input);
	*input = (struct input){.name = xstrdup(name), .fd = fd, .raw = raw, .source_size = raw.len};
	if (fd >= 0) {
		vec_reserve(&input->raw_buffer, READ_SIZE);
		while (input->raw_buffer.len < MAGIC_BYTES && read_more(input, &input->raw_buffer))
			continue;
		input->raw = strbuf_str(&input->raw_buffer);
	}
	input->decompressor = decompressor_create(input->raw);
	input->window = input->decompressor ? STR("") : input->raw;
	input->whole = !input->decompressor && fd < 0;
	input->ended |= input->whole;
	return input;
}

struct input *input_from_memory(const char *name, struct str bytes)
{
	return input_create(name, -1, bytes);
}

struct error *input_open(const char *path, struct input **result)
{
	bool is_stdin = strcmp(path, "-") == 0;
	const char *name = is_stdin ? "standard input" : path;
	AUTO(close)
	int fd = is_stdin ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC);
	struct stat status;
	if (fd < 0 || fstat(fd, &status) < 0)
		return error_errno("cannot open %s", name);
	TRY(overwrite_check(&status));
	void *mapping = MAP_FAILED;
	if (S_ISREG(status.st_mode) && status.st_size > 0 && lseek(fd, 0, SEEK_CUR) == 0)
		mapping = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
	if (mapping == MAP_FAILED) {
		*result = input_create(name, take_fd(&fd), STR(""));
		return NULL;
	}
	*result = input_create(name, -1, (struct str){mapping, (size_t)status.st_size});
	(*result)->mapping = mapping;
	return NULL;
}

void input_destroy(struct input *input)
{
	if (!input)
		return;
	if (input->mapping)
		munmap(input->mapping, input->source_size);
	close_at_exit(&input->fd);
	decompressor_destroy(input->decompressor);
	strbuf_deinit(&input->raw_buffer);
	strbuf_deinit(&input->buffer);
	error_destroy(input->error);
	free(input->name);
	free(input);
}

void input_set_progress(struct input *input, struct progress progress)
{
	input->progress = progress;
}

const char *input_name(const struct input *input)
{
	return input->name;
}

bool input_is_whole(const struct input *input)
{
	return input->whole;
}

uint64_t input_offset(const struct input *input)
{
	return input->offset;
}

uint64_t input_line_number(const struct input *input)
{
	return input->line_number;
}

bool input_line_was_ended(const struct input *input)
{
	return input->line_was_ended;
}

struct error *input_take_error(struct input *input)
{
	return TAKE(input->error);
}

static void decompress_more(struct input *input)
{
	if (!input->raw.len && input->fd >= 0) {
		input->raw_buffer.len = 0;
		read_more(input, &input->raw_buffer);
		input->raw = strbuf_str(&input->raw_buffer);
	}
	size_t raw_before = input->raw.len, len_before = input->buffer.len;
	struct error *err = decompressor_run(input->decompressor, &input->raw, &input->buffer);
	input->raw_used += raw_before - input->raw.len;
	uint64_t produced = input->offset + input->buffer.len;
	bool stalled = input->raw.len == raw_before && input->buffer.len == len_before;
	if (!err && produced > EXPANSION_ALLOWANCE && produced / MAX_EXPANSION > input->raw_used)
		err = past_limit(error_new(
			"expands more than %d times, which is the limit; decompress it first if it is "
			"a real profile",
			MAX_EXPANSION));
	if (!err && stalled && !decompressor_at_boundary(input->decompressor))
		err = error_new("the compressed data is cut short");
	if (err || stalled)
		end_with(input, err);
}

static void refill(struct input *input, size_t want)
{
	struct strbuf *buffer = &input->buffer;
	vec_reserve(buffer, 0);
	if (input->window.len > buffer->cap) /* the first window lies in raw_buffer */
		vec_reserve(buffer, input->window.len);
	memmove(buffer->data, input->window.ptr, input->window.len);
	buffer->len = input->window.len;
	while (buffer->len < want && !input->ended) {
		vec_reserve(buffer, READ_SIZE);
		if (input->decompressor)
			decompress_more(input);
		else if (!read_more(input, buffer))
			input->ended = true;
	}
	input->window = strbuf_str(buffer);
}

struct str input_peek(struct input *input, size_t want)
{
	if (input->window.len < want && !input->ended)
		refill(input, want);
	return input->window;
}

/* Reports progress, and drops the mapped pages behind the reader so that a large file is never all
 * resident. They come back if touched again. */
static void pass_milestone(struct input *input)
{
	uint64_t used = input->decompressor ? input->raw_used : input->offset;
	input->last_milestone = input->offset;
	if (input->mapping && used > MILESTONE_BYTES)
		madvise(input->mapping, (used - MILESTONE_BYTES) & ~(uint64_t)(MILESTONE_BYTES - 1),
			MADV_DONTNEED);
	if (input->progress.report)
		input->progress.report(input->progress.context, input->name, used, input->source_size);
}

bool input_skip(struct input *input, uint64_t count)
{
	while (count && input_peek(input, 1).len) {
		size_t step = MIN(count, input->window.len);
		input->window = str_skip(input->window, step);
		input->offset += step;
		count -= step;
	}
	if (input->offset - input->last_milestone >= MILESTONE_BYTES)
		pass_milestone(input);
	return count == 0;
}

struct error *input_peek_all(struct input *input, struct str *bytes)
{
	*bytes = input_peek(input, MAX_WHOLE_BYTES + 1);
	if (!input->whole && bytes->len > MAX_WHOLE_BYTES)
		return error_new("%s: larger than the limit of %" PRIu64 " GiB for this format", input->name,
				 MAX_WHOLE_BYTES >> 30);
	return input_take_error(input);
}

struct error *input_make_whole(struct input *input)
{
	if (input->whole)
		return NULL;
	const char *chosen = secure_getenv("TMPDIR"), *folder = chosen ? chosen : "/tmp";
	AUTO(close) int fd = open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
	size_t size = 0;
	for (struct str bytes; (bytes = input_peek(input, 1)).len;) {
		ssize_t written = fd < 0 ? -1 : write(fd, bytes.ptr, bytes.len);
		if (written < 0)
			return error_errno("%s: cannot make a temporary copy in %s", input->name, folder);
		input_skip(input, (size_t)written);
		size += (size_t)written;
	}
	void *mapping = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);
	if (mapping == MAP_FAILED)
		return error_errno("%s: cannot map a temporary copy", input->name);
	if (input->mapping)
		munmap(input->mapping, input->source_size);
	decompressor_destroy(TAKE(input->decompressor));
	input->mapping = mapping;
	input->source_size = size;
	input->window = (struct str){mapping, size};
	input->offset = input->last_milestone = 0;
	input->whole = true;
	return NULL;
}

bool input_line(struct input *input, struct str *line)
{
	const char *newline = NULL;
	size_t searched = 0;
	for (struct str bytes; !newline && searched <= MAX_LINE_BYTES; searched = bytes.len) {
		bytes = str_head(input_peek(input, searched + 1), MAX_LINE_BYTES + 1);
		if (bytes.len == searched)
			break;
		newline = str_find_char(str_skip(bytes, searched), '\n');
	}
	if (!newline && searched > MAX_LINE_BYTES) {
		end_with(input,
			 past_limit(error_new("line %" PRIu64 " is longer than the limit of %" PRIu64 " MiB",
					      input->line_number + 1, MAX_LINE_BYTES >> 20)));
		input->window.len = 0;
	}
	if (!input->window.len)
		return false;
	*line = newline ? str_between(input->window.ptr, newline) : input->window;
	input_skip(input, line->len + (newline != NULL));
	str_strip_suffix(line, STR("\r"));
	input->line_was_ended = newline != NULL;
	input->line_number++;
	return true;
}
