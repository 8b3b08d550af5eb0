/*
 * The report of macOS's `sample`, and of Activity Monitor's "Sample Process": a tree for each thread, in
 *which a count includes the lines below it.
 *
 *	Call graph:
 *	    825 Thread_157   DispatchQueue_1: com.apple.main-thread  (serial)
 *	    + 825 main  (in app) + 41  [0x10384b549]  main.c:12
 *	    +   700 work  (in app) + 8,20,...  [0x103a0db1e,0x103a0db2a,...]
 */
#include <inttypes.h>

#include "base/bounds.h"
#include "formats/import.h"
#include "formats/printed_frame.h"
#include "formats/stray_lines.h"

#define GRAPH_START STR("Call graph:")

/* A line whose callees may still come. */
struct open_node {
	size_t column;
	uint32_t stack;
	int64_t self;
};

struct reader {
	const struct source *source;
	struct builder *builder;
	uint32_t metric, thread;
	struct thread process;
	VEC(struct open_node) path;
	id_vec frames;
	struct stray_lines strays;
};

static void reader_deinit(struct reader *reader)
{
	vec_deinit(&reader->path);
	vec_deinit(&reader->frames);
}

/* "Process:   name [4242]" */
static void read_heading(struct reader *reader, struct str line)
{
	const char *open = str_find_last_char(line, '[');
	if (!open || !str_strip_prefix(&line, STR("Process:")) || !str_strip_suffix(&line, STR("]")))
		return;
	reader->process.process_name = builder_string(reader->builder, str_trim(str_between(line.ptr, open)));
	str_to_i64(str_between(open + 1, str_end(line)), &reader->process.pid);
}

/* "Thread_157", "Thread_157: name" or "Thread_157   DispatchQueue_1: queue  (serial)" */
static void start_thread(struct reader *reader, struct str text)
{
	struct thread thread = reader->process;
	struct str id = str_next_word(&text);
	str_strip_prefix(&id, STR("Thread_"));
	str_strip_suffix(&id, STR(":"));
	str_to_i64(id, &thread.tid);
	if (str_starts_with(str_trim(text), STR("DispatchQueue_")))
		str_split(&text, ':');
	text = str_trim(text);
	const char *remark = str_find(text, STR("  "));
	text = remark ? str_between(text.ptr, remark) : text;
	thread.name = text.len ? builder_string(reader->builder, text) : thread.process_name;
	reader->thread = builder_thread(reader->builder, thread);
}

static struct printed_frame parse_frame(struct str text)
{
	struct printed_frame printed = {.symbol = text};
	const char *in = str_find(text, STR(" (in ")), *address = str_find(text, STR(" [0x"));
	if (in || address)
		printed.symbol = str_trim(str_between(text.ptr, in ?: address));
	if (str_equal(printed.symbol, STR("???")))
		printed.symbol = STR("");
	struct str rest = in ? str_between(in + strlen(" (in "), str_end(text)) : STR("");
	const char *close = str_find(rest, STR(") "));
	printed.module = close ? str_between(rest.ptr, close) : str_split(&rest, ')');
	if (!address)
		return printed;
	rest = str_between(address + strlen(" ["), str_end(text));
	struct str addresses = str_split(&rest, ']');
	str_to_hex(str_split(&addresses, ','), &printed.address);
	const char *colon = str_find_last_char(rest, ':');
	int64_t line;
	if (colon && str_to_i64(str_between(colon + 1, str_end(rest)), &line)) {
		printed.file = str_trim(str_between(rest.ptr, colon));
		printed.line = line_or_zero(line);
	}
	return printed;
}

static void close_nodes(struct reader *reader, size_t column)
{
	while (reader->path.len && vec_last(&reader->path).column >= column) {
		struct open_node node = vec_pop(&reader->path);
		struct sample sample = sample_untimed(reader->metric, node.stack, node.self);
		sample.thread = reader->thread;
		if (node.self)
			builder_add_sample(reader->builder, sample);
	}
}

static struct error *read_node(struct reader *reader, struct str line)
{
	struct open_node node = {0};
	while (node.column < line.len && str_find_char(STR(" +!:|"), line.ptr[node.column]))
		node.column++;
	struct str text = str_skip(line, node.column), count = str_next_word(&text);
	text = str_trim(text);
	if (!str_to_i64(count, &node.self) || node.self < 0 || !text.len)
		return error_new("a line of the call graph should have a count and a name");
	bool is_thread = str_starts_with(text, STR("Thread_")) && !str_find(text, STR(" (in "));
	close_nodes(reader, is_thread ? 0 : node.column);
	if (is_thread)
		start_thread(reader, text);
	if (reader->path.len == MAX_STACK_DEPTH)
		return error_new("the stack is deeper than the limit of %" PRIu32 " frames", MAX_STACK_DEPTH);
	if (!is_thread && (!reader->path.len || vec_last(&reader->path).self < node.self))
		return error_new("this line has more samples than its caller, so the indentation is damaged");
	if (!is_thread) {
		vec_last(&reader->path).self -= node.self;
		node.stack = vec_last(&reader->path).stack;
		struct printed_frame printed = parse_frame(text);
		reader->frames.len = 0;
		printed_frame_build(&printed, reader->source->options->addresses, reader->builder,
				    &reader->frames);
		vec_foreach (frame, &reader->frames)
			node.stack = builder_stack(reader->builder, node.stack, *frame);
	}
	vec_push(&reader->path, node);
	return NULL;
}

static bool ends_graph(struct str text)
{
	return str_starts_with(text, STR("Total number in stack")) ||
	       str_starts_with(text, STR("Sort by top of stack")) ||
	       str_starts_with(text, STR("Binary Images"));
}

/* Up to the graph's end. If it has none, the callees of the open lines are unknown. */
static struct error *read_graph(struct reader *reader)
{
	struct input *input = reader->source->input;
	for (struct str line; input_line(input, &line);) {
		struct str text = str_trim(line);
		if (ends_graph(text)) {
			close_nodes(reader, 0);
			return NULL;
		}
		if (!text.len || text.ptr[0] == '#')
			continue;
		if (char_is_blank(line.ptr[0]))
			TRY(read_node(reader, line));
		else
			stray_lines_add(&reader->strays, input_line_number(input));
	}
	close_nodes(reader, 0);
	return error_new("the call graph is cut short");
}

static struct error *read_report(const struct source *source, struct builder *builder)
{
	SCOPED(reader_deinit)
	struct reader reader = {
		.source = source,
		.builder = builder,
		.process = {.pid = NO_PID, .tid = NO_PID},
		.metric = builder_metric(builder, STR("samples"), STR("samples"), METRIC_COUNTED)};
	size_t samples_before = builder->profile->samples.len;
	for (struct str line; input_line(source->input, &line) && !str_equal(str_trim(line), GRAPH_START);)
		read_heading(&reader, str_trim(line));
	struct error *err = read_graph(&reader);
	err = error_wrap(err, "%s:%" PRIu64, source->path, input_line_number(source->input));
	if (err && builder->profile->samples.len == samples_before)
		return err;
	builder_warn_unfinished(builder, err, "showing what came before");
	stray_lines_warn(&reader.strays, builder, source->path, "part of the call graph");
	return NULL;
}

static enum fit sniff_report(struct str head)
{
	for (bool after_start = false; head.len;) {
		struct str text = str_trim(str_split(&head, '\n'));
		if (str_starts_with(text, STR("Analysis of sampling ")) ||
		    (after_start && str_find(text, STR(" Thread_"))))
			return FIT_CERTAIN;
		after_start = str_equal(text, GRAPH_START);
	}
	return FIT_NONE;
}

const struct format macos_sample_format = {
	.name = "macos-sample",
	.description = "the report of macOS's sample",
	.sniff = sniff_report,
	.read = read_report,
};
