/*
 * Austin's samples of Python programs. They look like folded stacks, but the number is microseconds or bytes,
 * as the line "# mode:" says, and in full mode it is "TIME,IDLE,BYTES".
 *
 *	P100;T0:100;app.py:<module>:9;app.py:load:4 5000
 */
#include <inttypes.h>

#include "base/bounds.h"
#include "formats/import.h"
#include "formats/stray_lines.h"

#define HEADER STR("# austin:")

enum measure { WALL, CPU, MEMORY, RELEASED, MEASURE_COUNT };

struct reader {
	struct builder *builder;
	enum measure mode; /* what a single number is */
	bool is_full;
	uint32_t metrics[MEASURE_COUNT];
	struct strset texts;
	id_vec frames; /* one for each of `texts` */
	struct stray_lines strays;
};

static void reader_deinit(struct reader *reader)
{
	strset_deinit(&reader->texts);
	vec_deinit(&reader->frames);
}

/* Removes "P100;T0:100", whose last number is the thread, and the semicolon after it. */
static bool strip_thread(struct str *stack, struct thread *thread)
{
	struct str process = str_split(stack, ';'), id = str_split(stack, ';');
	if (!str_strip_prefix(&process, STR("P")) || !str_strip_prefix(&id, STR("T")))
		return false;
	if (str_find_char(id, ':'))
		str_split(&id, ':');
	uint64_t address;
	if (!str_to_i64(id, &thread->tid)) {
		if (!str_to_hex(id, &address))
			return false;
		thread->tid = (int64_t)(address & INT64_MAX);
	}
	return str_to_i64(process, &thread->pid);
}

/* "FILE:FUNCTION:LINE", where the file may start with a drive, or a remark such as ":GC:". */
static uint32_t make_frame(struct builder *builder, struct str text)
{
	if (str_equal(text, STR(":GC:")))
		return builder_named_frame(builder, STR("[gc]"), FRAME_MARKER);
	if (str_equal(text, STR(":INVALID:")))
		return builder_named_frame(builder, STR("[invalid]"), FRAME_MARKER);
	size_t drive = str_starts_with(str_skip(text, 1), STR(":\\")) ? 2 : 0;
	const char *first = str_find_char(str_skip(text, drive), ':'), *last = str_find_last_char(text, ':');
	int64_t line;
	if (!first || first == last || !str_to_i64(str_between(last + 1, str_end(text)), &line))
		return builder_named_frame(builder, text, FRAME_SCRIPT);
	struct str path = str_between(text.ptr, first);
	struct function function = {.name = builder_string(builder, str_between(first + 1, last)),
				    .module = builder_module(builder, path, STR("")),
				    .file = builder_string(builder, path)};
	enum frame_kind kind = str_equal(path, STR("kernel")) ? FRAME_KERNEL : FRAME_SCRIPT;
	return import_frame(builder, function,
			    (struct frame){.file = function.file, .line = line_or_zero(line), .kind = kind});
}

static struct error *parse_stack(struct reader *reader, struct str text, uint32_t *stack)
{
	*stack = EMPTY_STACK;
	for (size_t depth = 0; text.len; depth++) {
		if (depth == MAX_STACK_DEPTH)
			return error_new("the stack is deeper than the limit of %" PRIu32 " frames",
					 MAX_STACK_DEPTH);
		struct str frame = str_split(&text, ';');
		if (!frame.len)
			continue;
		uint32_t id = strset_add(&reader->texts, frame);
		if (id == reader->frames.len)
			vec_push(&reader->frames, make_frame(reader->builder, frame));
		*stack = builder_stack(reader->builder, *stack, reader->frames.data[id]);
	}
	return NULL;
}

/* As Austin's own tools do, this keeps growth and release of memory apart. */
static struct error *add_sample(struct reader *reader, struct sample sample, enum measure measure,
				int64_t value)
{
	static const char *const names[] = {METRIC_WALL, "cpu", "memory", "memory-released"};
	if (measure == MEMORY && value < 0)
		measure = RELEASED;
	if (__builtin_mul_overflow(value,
				   measure == RELEASED ? -1
				   : measure == MEMORY ? 1
						       : 1000,
				   &sample.weight))
		return error_new("the value %" PRId64 " is too large", value);
	if (!value)
		return NULL;
	if (reader->metrics[measure] == NO_ID)
		reader->metrics[measure] = builder_metric(
			reader->builder, str_from(names[measure]),
			measure < MEMORY ? STR(UNIT_NANOSECONDS) : STR("bytes"), METRIC_SAMPLED);
	sample.metric = builder_metric_traits(reader->builder, reader->metrics[measure],
					      reader->is_full && measure != WALL ? METRIC_DERIVED : 0);
	builder_add_sample(reader->builder, sample);
	return NULL;
}

/* Gives how many there are, 1 or 3, or else 0. */
static size_t parse_values(struct str text, int64_t values[3])
{
	size_t count = 0;
	for (; text.len; count++)
		if (count == 3 || !str_to_i64(str_split(&text, ','), &values[count]))
			return 0;
	return count == 2 ? 0 : count;
}

static struct error *read_sample(struct reader *reader, struct str line, uint64_t number)
{
	const char *blank = str_find_last_char(line, ' ');
	struct str stack = str_trim(blank ? str_between(line.ptr, blank) : line);
	struct thread thread = {0};
	int64_t values[3];
	size_t count = blank ? parse_values(str_between(blank + 1, str_end(line)), values) : 0;
	if (!count || !strip_thread(&stack, &thread)) {
		stray_lines_add(&reader->strays, number);
		return NULL;
	}
	struct sample sample = sample_untimed(0, EMPTY_STACK, 0);
	sample.thread = builder_thread(reader->builder, thread);
	TRY(parse_stack(reader, stack, &sample.stack));
	if (count == 1)
		return add_sample(reader, sample, reader->mode, values[0]);
	reader->is_full = true;
	TRY(add_sample(reader, sample, WALL, values[0]));
	TRY(add_sample(reader, sample, CPU, values[1] ? 0 : values[0]));
	return add_sample(reader, sample, MEMORY, values[2]);
}

static void read_remark(struct reader *reader, struct str line)
{
	if (!str_strip_prefix(&line, STR("# mode:")))
		return;
	line = str_trim(line);
	reader->mode = str_equal(line, STR("cpu")) ? CPU : str_equal(line, STR("memory")) ? MEMORY : WALL;
	if (reader->mode == MEMORY)
		reader->builder->profile->preferred_metric = builder_string(reader->builder, line);
}

static struct error *read_austin(const struct source *source, struct builder *builder)
{
	SCOPED(reader_deinit)
	struct reader reader = {.builder = builder, .metrics = {NO_ID, NO_ID, NO_ID, NO_ID}};
	size_t samples_before = builder->profile->samples.len;
	for (struct str line; input_line(source->input, &line);) {
		uint64_t number = input_line_number(source->input);
		line = str_trim(line);
		if (str_starts_with(line, STR("#")))
			read_remark(&reader, line);
		else if (line.len)
			TRY(error_wrap(read_sample(&reader, line, number), "%s:%" PRIu64, source->path,
				       number));
	}
	if (reader.strays.count && builder->profile->samples.len == samples_before)
		return error_new(
			"%s:%" PRIu64
			": a sample of Austin's should read P1;T1;FILE:FUNCTION:LINE VALUE, and none does",
			source->path, reader.strays.first);
	stray_lines_warn(&reader.strays, builder, source->path, "a sample of Austin's");
	return NULL;
}

/* Without the header, a single number has no known unit, and the file is left to the reader of folded stacks.
 */
static enum fit sniff_austin(struct str head)
{
	enum { LINES_TO_SEE = 10 };
	for (int i = 0; i < LINES_TO_SEE && head.len; i++) {
		struct str line = str_trim(str_split(&head, '\n'));
		const char *blank = str_find_last_char(line, ' ');
		int64_t values[3];
		if (str_starts_with(line, HEADER) ||
		    (blank && parse_values(str_between(blank + 1, str_end(line)), values) == 3 &&
		     strip_thread(&line, &(struct thread){0})))
			return FIT_CERTAIN;
	}
	return FIT_NONE;
}

const struct format austin_format = {
	.name = "austin",
	.description = "Austin's samples of Python programs, as text",
	.sniff = sniff_austin,
	.read = read_austin,
};
