#include <inttypes.h>
#include <strings.h>
#include <sys/param.h>

#include "analysis/view/metrics.h"
#include "base/bounds.h"
#include "formats/folded/folded.h"
#include "formats/folded/shape.h"
#include "formats/stray_lines.h"

enum { MOST_COLUMNS = 2 };

/* One frame of the previous line. */
struct step {
	size_t end; /* the offset of the semicolon after it */
	uint32_t stack;
};

struct reader {
	struct builder *builder;
	struct folded_shape shape;
	uint32_t metrics[MOST_COLUMNS];
	struct strset names; /* as they are written, marks included */
	id_vec frame_of_name;
	/* Neighbouring lines mostly start alike, and what they share is not looked up again. */
	struct strbuf previous;
	VEC(struct step) steps;
	struct strbuf count;
	cost_t sum; /* of the first column so far, with FRACTION_DECIMALS */
	uint32_t truncated_frame;
	struct stray_lines strays;
	uint64_t doubtful_line; /* the last that was taken, if it may be a footer */
};

static void reader_deinit(struct reader *reader)
{
	strset_deinit(&reader->names);
	vec_deinit(&reader->frame_of_name);
	strbuf_deinit(&reader->previous);
	vec_deinit(&reader->steps);
	strbuf_deinit(&reader->count);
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

/* "1,5" can only be a fraction, and is copied to `plain` with a point. "1,500" could be either. */
static struct error *settle_comma(struct str *count, struct strbuf *plain)
{
	struct str fraction = *count, whole = str_split(&fraction, ',');
	struct str digits = str_skip(whole, str_starts_with(whole, STR("-")));
	bool could_be_thousands = fraction.len == 3 && digits.len && digits.len <= 3 && digits.ptr[0] != '0';
	if (could_be_thousands || str_find_char(fraction, ',') || str_find_char(*count, '.'))
		return error_new(
			"the count %.*s has a comma, which could mark decimals or thousands; write a decimal "
			"point, and no separators",
			STR_ARG(str_head(*count, 40)));
	plain->len = 0;
	strbuf_printf(plain, "%.*s.%.*s", STR_ARG(whole), STR_ARG(fraction));
	*count = strbuf_str(plain);
	return NULL;
}

/* `text` ends with the blank before the count. stackcollapse-perf.pl gives a nameless frame one blank as its
 * name. */
static struct str trim_stack(struct str text)
{
	struct str stack = str_trim(text);
	stack.len += str_ends_with(text, STR(";  "));
	return stack;
}

/* A line such as "Total 1200" below the stacks, where that is their sum. */
static bool is_sum(const struct reader *reader, struct str name, struct str count)
{
	int64_t claimed;
	return name.len == strlen("total") && strncasecmp(name.ptr, "total", name.len) == 0 &&
	       str_to_fixed(count, FRACTION_DECIMALS, &claimed) && claimed == reader->sum;
}

static struct error *read_line(struct reader *reader, struct str line, uint64_t line_number)
{
	struct str counts[MOST_COLUMNS] = {0};
	unsigned missing = reader->shape.columns;
	while (missing && folded_strip_count(&line, &counts[missing - 1]))
		missing--;
	if (missing || folded_is_label(line) || is_sum(reader, str_trim(line), counts[0]) ||
	    line_number <= reader->shape.lines_above) {
		stray_lines_add(&reader->strays, line_number);
		return NULL;
	}
	reader->doubtful_line = folded_is_dated_prose(str_trim(line), counts[0]) ? line_number : 0;
	uint32_t stack = parse_stack(reader, trim_stack(line));
	if (stack == NO_ID)
		return error_new("the stack is deeper than the limit of %" PRIu32 " frames", MAX_STACK_DEPTH);
	for (unsigned column = 0; column < reader->shape.columns; column++) {
		struct sample sample = sample_untimed(reader->metrics[column], stack, 0);
		sample.end = is_truncated(reader) ? END_CUT : END_UNKNOWN;
		if (str_find_char(counts[column], ','))
			TRY(settle_comma(&counts[column], &reader->count));
		if (!parse_weight(reader->builder, sample.metric, counts[column], &sample.weight))
			return error_new("the count %.*s is too large",
					 STR_ARG(str_head(counts[column], 40)));
		bool is_scaled = reader->builder->profile->metrics.data[sample.metric].decimals;
		reader->sum += column ? 0 : (cost_t)sample.weight * (is_scaled ? 1 : FRACTION_SCALE);
		if (sample.weight)
			builder_add_sample(reader->builder, sample);
	}
	return NULL;
}

static void make_metrics(struct reader *reader)
{
	static const char *const names[MOST_COLUMNS][MOST_COLUMNS] = {{"samples"},
								      {METRIC_BEFORE, METRIC_AFTER}};
	for (unsigned column = 0; column < reader->shape.columns; column++)
		reader->metrics[column] =
			builder_metric(reader->builder, str_from(names[reader->shape.columns - 1][column]),
				       STR("samples"), METRIC_COUNTED);
}

struct error *folded_read(const struct source *source, struct builder *builder)
{
	SCOPED(reader_deinit)
	struct reader reader = {
		.builder = builder, .shape = folded_shape_of(source->input), .truncated_frame = NO_ID};
	make_metrics(&reader);
	for (struct str line; input_line(source->input, &line);) {
		uint64_t number = input_line_number(source->input);
		struct error *err = folded_is_remark(line) ? NULL : read_line(&reader, line, number);
		if (err)
			return error_wrap(err, "%s:%" PRIu64, source->path, number);
	}
	stray_lines_warn(&reader.strays, builder, source->path, "a stack and a count");
	if (reader.doubtful_line)
		builder_warn(builder,
			     "%s:%" PRIu64 ": this line was read as a stack and its count; if it is a "
			     "footer, remove it or start it with #",
			     source->path, reader.doubtful_line);
	return NULL;
}
