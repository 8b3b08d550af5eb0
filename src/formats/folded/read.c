#include <inttypes.h>
#include <sys/param.h>

#include "analysis/view/metrics.h"
#include "base/bounds.h"
#include "formats/folded/folded.h"
#include "formats/stray_lines.h"

enum { MOST_COLUMNS = 2 };

/* One frame of the previous line. */
struct step {
	size_t end; /* the offset of the semicolon after it */
	uint32_t stack;
};

struct reader {
	struct builder *builder;
	unsigned columns;
	uint32_t metrics[MOST_COLUMNS];
	struct strset names; /* as they are written, marks included */
	id_vec frame_of_name;
	/* Neighbouring lines mostly start alike, and what they share is not looked up again. */
	struct strbuf previous;
	VEC(struct step) steps;
	uint32_t truncated_frame;
	struct stray_lines strays;
};

static void reader_deinit(struct reader *reader)
{
	strset_deinit(&reader->names);
	vec_deinit(&reader->frame_of_name);
	strbuf_deinit(&reader->previous);
	vec_deinit(&reader->steps);
}

/* By its shape alone, so that a count out of range is an error and not a stray line. */
static bool is_count(struct str word)
{
	int64_t value;
	size_t digits = 0, points = 0, signs = str_starts_with(word, STR("-"));
	for (size_t i = 0; i < word.len; i++) {
		digits += char_is_digit(word.ptr[i]);
		points += word.ptr[i] == '.';
	}
	return (digits && points <= 1 && signs + digits + points == word.len) ||
	       str_to_fixed(word, 0, &value);
}

/* Removes the count that ends `line`. It must follow a blank. */
static bool strip_count(struct str *line, struct str *count)
{
	size_t end = line->len;
	while (end && char_is_blank(line->ptr[end - 1]))
		end--;
	size_t start = end;
	while (start && !char_is_blank(line->ptr[start - 1]))
		start--;
	*count = str_between(line->ptr + start, line->ptr + end);
	line->len = start;
	return start && is_count(*count);
}

static bool is_remark(struct str line)
{
	line = str_trim(line);
	return !line.len || line.ptr[0] == '#';
}

/* Whether what stands before a count is a message, such as "Total samples: ", and no stack. */
static bool is_label(struct str text)
{
	return str_ends_with(str_trim(text), STR(":")) && !str_find_char(text, ';');
}

struct survey {
	size_t lines, counted, counted_twice, nested;
};

/* `cut` says that the last line goes on beyond `text`. */
static struct survey survey_lines(struct str text, bool cut)
{
	struct survey survey = {0};
	while (cut ? str_find_char(text, '\n') != NULL : text.len > 0) {
		struct str line = str_split(&text, '\n'), count;
		if (is_remark(line))
			continue;
		survey.lines++;
		if (!strip_count(&line, &count) || !str_trim(line).len || is_label(line))
			continue;
		survey.counted++;
		survey.nested += str_find_char(line, ';') != NULL;
		survey.counted_twice += strip_count(&line, &count);
	}
	return survey;
}

enum fit folded_sniff(struct str head)
{
	bool cut = head.len == SNIFF_BYTES;
	struct survey survey = survey_lines(head, cut);
	if (survey.nested * 2 > survey.lines)
		return FIT_LIKELY;
	if (str_find_char(head, '\0'))
		return FIT_NONE;
	if (!survey.counted && cut) {
		const char *newline = str_find_last_char(head, '\n');
		struct str last = newline ? str_between(newline, str_end(head)) : head;
		bool is_deep_stack = last.len > SNIFF_BYTES / 2 && str_find_char(last, ';');
		return is_deep_stack ? FIT_POSSIBLE : FIT_NONE;
	}
	bool plausible = survey.nested || (survey.counted && survey.counted * 2 >= survey.lines);
	return plausible ? FIT_POSSIBLE : FIT_NONE;
}

/* A name may end in a number, so a second column must be there on every line that is looked at. */
static unsigned count_columns(struct input *input)
{
	enum { ENOUGH_LINES = 100 };
	for (size_t want = SNIFF_BYTES;; want *= 4) {
		struct str head = str_head(input_peek(input, want), want);
		struct survey survey = survey_lines(head, head.len == want);
		if (survey.counted_twice < survey.counted)
			return 1;
		if (survey.counted >= ENOUGH_LINES || head.len < want || want >= MAX_LINE_BYTES)
			return survey.counted ? 2 : 1;
	}
}

static uint32_t make_frame(struct reader *reader, struct str name)
{
	struct builder *builder = reader->builder;
	if (str_equal(name, STR(TRUNCATED_NAME)))
		return reader->truncated_frame = builder_named_frame(builder, name, FRAME_MARKER);
	struct frame frame = {.inlined = str_strip_suffix(&name, STR(FOLDED_INLINED_MARK))};
	if (str_strip_suffix(&name, STR(FOLDED_KERNEL_MARK)))
		frame.kind = FRAME_KERNEL;
	else if (str_strip_suffix(&name, STR(FOLDED_JIT_MARK)))
		frame.kind = FRAME_JIT;
	frame.inlined |= str_strip_suffix(&name, STR(FOLDED_INLINED_MARK));
	frame.function = builder_function(builder, (struct function){.name = builder_string(builder, name)});
	return builder_frame(builder, frame);
}

static uint32_t frame_named(struct reader *reader, struct str name)
{
	uint32_t id = strset_add(&reader->names, name);
	if (id == reader->frame_of_name.len)
		vec_push(&reader->frame_of_name, make_frame(reader, name));
	return reader->frame_of_name.data[id];
}

static size_t common_prefix(struct str a, struct str b)
{
	enum { STRIDE = 32 };
	size_t limit = MIN(a.len, b.len), len = 0;
	while (len + STRIDE <= limit && memcmp(a.ptr + len, b.ptr + len, STRIDE) == 0)
		len += STRIDE;
	while (len < limit && a.ptr[len] == b.ptr[len])
		len++;
	return len;
}

/* NO_ID if it is too deep. */
static uint32_t parse_stack(struct reader *reader, struct str text)
{
	size_t shared = common_prefix(text, strbuf_str(&reader->previous));
	reader->previous.len = shared;
	strbuf_add(&reader->previous, str_skip(text, shared));
	while (reader->steps.len && vec_last(&reader->steps).end >= shared)
		reader->steps.len--;

	uint32_t stack = reader->steps.len ? vec_last(&reader->steps).stack : EMPTY_STACK;
	struct str rest = str_skip(text, reader->steps.len ? vec_last(&reader->steps).end + 1 : 0);
	while (rest.len) {
		struct str name = str_split(&rest, ';');
		if (!name.len)
			continue;
		stack = builder_stack(reader->builder, stack, frame_named(reader, name));
		if (vec_push(&reader->steps, (struct step){(size_t)(str_end(name) - text.ptr), stack}) ==
		    MAX_STACK_DEPTH)
			return NO_ID;
	}
	return stack;
}

/* The marker is the outermost frame, or follows the thread's name. */
static bool is_truncated(const struct reader *reader)
{
	const struct stack *stacks = reader->builder->profile->stacks.data;
	for (size_t i = 0; i < MIN(reader->steps.len, 2); i++)
		if (stacks[reader->steps.data[i].stack].frame == reader->truncated_frame)
			return true;
	return false;
}

static bool parse_weight(struct builder *builder, uint32_t metric, struct str count, int64_t *weight)
{
	const unsigned *decimals = &builder->profile->metrics.data[metric].decimals;
	if (!*decimals && str_to_i64(count, weight))
		return true;
	if (str_to_fixed(count, FRACTION_DECIMALS, weight) && *weight % FRACTION_SCALE)
		builder_use_fractions(builder, metric);
	return str_to_fixed(count, *decimals, weight);
}

/* `text` ends with the blank before the count. stackcollapse-perf.pl gives a nameless frame one blank as its
 * name. */
static struct str trim_stack(struct str text)
{
	struct str stack = str_trim(text);
	stack.len += str_ends_with(text, STR(";  "));
	return stack;
}

static struct error *read_line(struct reader *reader, struct str line, uint64_t line_number)
{
	struct str counts[MOST_COLUMNS] = {0};
	unsigned missing = reader->columns;
	while (missing && strip_count(&line, &counts[missing - 1]))
		missing--;
	if (missing || is_label(line)) {
		stray_lines_add(&reader->strays, line_number);
		return NULL;
	}
	uint32_t stack = parse_stack(reader, trim_stack(line));
	if (stack == NO_ID)
		return error_new("the stack is deeper than the limit of %" PRIu32 " frames", MAX_STACK_DEPTH);
	for (unsigned column = 0; column < reader->columns; column++) {
		struct sample sample = sample_untimed(reader->metrics[column], stack, 0);
		sample.end = is_truncated(reader) ? END_CUT : END_UNKNOWN;
		if (!parse_weight(reader->builder, sample.metric, counts[column], &sample.weight))
			return error_new("the count %.*s is too large",
					 STR_ARG(str_head(counts[column], 40)));
		if (sample.weight)
			builder_add_sample(reader->builder, sample);
	}
	return NULL;
}

static void make_metrics(struct reader *reader)
{
	static const char *const names[MOST_COLUMNS][MOST_COLUMNS] = {{"samples"},
								      {METRIC_BEFORE, METRIC_AFTER}};
	for (unsigned column = 0; column < reader->columns; column++)
		reader->metrics[column] =
			builder_metric(reader->builder, str_from(names[reader->columns - 1][column]),
				       STR("samples"), METRIC_COUNTED);
}

struct error *folded_read(const struct source *source, struct builder *builder)
{
	SCOPED(reader_deinit)
	struct reader reader = {
		.builder = builder, .columns = count_columns(source->input), .truncated_frame = NO_ID};
	make_metrics(&reader);
	for (struct str line; input_line(source->input, &line);) {
		uint64_t number = input_line_number(source->input);
		struct error *err = is_remark(line) ? NULL : read_line(&reader, line, number);
		if (err)
			return error_wrap(err, "%s:%" PRIu64, source->path, number);
	}
	stray_lines_warn(&reader.strays, builder, source->path, "a stack and a count");
	return NULL;
}
