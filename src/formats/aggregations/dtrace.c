/*
 * DTrace's aggregations by stack() or ustack(): indented frames such as "module`function+0x1c", innermost
 * first, and then the count on a line of its own. A key, usually execname, is indented less, and names the
 * thread. One that follows the stack shares its line with the count.
 */
#include "formats/aggregations/listing.h"
#include "formats/printed_frame.h"

struct reader {
	struct listing listing;
	struct strbuf first; /* the entry's first line, until the second shows whether it is a key */
	size_t frame_indent; /* 0 if the frames are not indented */
	uint32_t thread;
	bool in_stack;
};

static void reader_deinit(struct reader *reader)
{
	listing_deinit(&reader->listing);
	strbuf_deinit(&reader->first);
}

static bool is_kernel_module(struct str module)
{
	static const char *const names[] = {"unix", "genunix", "kernel", "mach_kernel", "vmlinux"};
	for (size_t i = 0; i < ARRAY_LEN(names); i++)
		if (str_equal(module, str_from(names[i])))
			return true;
	return str_ends_with(module, STR(".ko")) || str_starts_with(module, STR("kernel."));
}

static void parse_frame(struct str text, struct printed_frame *printed)
{
	printed->symbol = symbol_without_offset(text);
	printed->qualified = str_find_char(printed->symbol, '`') != NULL;
	if (printed->qualified)
		printed->module = str_split(&printed->symbol, '`');
	printed->kind = is_kernel_module(printed->module) ? FRAME_KERNEL : FRAME_USER;
}

static size_t indent_of(struct str line)
{
	return (size_t)(str_trim(line).ptr - line.ptr);
}

/* "CPU ID FUNCTION:NAME", and "0 64091 :tick-60s" below it. */
static bool is_probe_line(struct str line)
{
	struct str cpu = str_next_word(&line), id = str_next_word(&line);
	if (str_equal(cpu, STR("CPU")))
		return str_equal(id, STR("ID"));
	return listing_is_count(cpu) && listing_is_count(id) && str_find_char(str_next_word(&line), ':');
}

static void name_thread(struct reader *reader, struct str key)
{
	struct builder *builder = reader->listing.builder;
	uint32_t name = builder_string(builder, key);
	reader->thread = builder_thread(builder, (struct thread){NO_PID, NO_PID, name, name, 0});
}

static struct error *settle_first_line(struct reader *reader, struct str second)
{
	struct str first = strbuf_str(&reader->first), text = str_trim(first);
	reader->first.len = 0;
	reader->in_stack = true;
	if (!text.len)
		return NULL;
	if (indent_of(first) + 2 >= indent_of(second) || str_find_char(text, '`'))
		return listing_add_frame(&reader->listing, text);
	name_thread(reader, text);
	return NULL;
}

/* A key such as a pid is a number too, but it opens its entry and ends to the left of the frames. */
static bool is_count_line(const struct reader *reader, struct str line)
{
	struct str text = str_trim(line);
	bool opens_entry = !reader->in_stack && !reader->first.len;
	return listing_is_count(text) && !(opens_entry && indent_of(line) + text.len < reader->frame_indent);
}

/* For "  KEY      COUNT", gives the key and leaves the count in `text`. Otherwise gives nothing. */
static struct str strip_key(struct str line, size_t frame_indent, struct str *text)
{
	const char *blank = str_find_last_char(*text, ' ');
	if (!blank || blank[-1] != ' ' || !indent_of(line) || indent_of(line) + 2 >= frame_indent ||
	    !listing_is_count(str_between(blank + 1, str_end(*text))))
		return STR("");
	struct str key = str_trim(str_between(text->ptr, blank));
	*text = str_between(blank + 1, str_end(*text));
	return key;
}

static struct error *read_line(struct reader *reader, struct str line)
{
	struct listing *listing = &reader->listing;
	struct str text = str_trim(line);
	if (!text.len || text.ptr[0] == '#' || is_probe_line(text))
		return NULL;
	struct str key = strip_key(line, reader->frame_indent, &text);
	if (key.len || is_count_line(reader, line)) {
		TRY(settle_first_line(reader, line));
		if (key.len && !reader->thread)
			name_thread(reader, key);
		TRY(listing_add_sample(listing, STR("samples"), reader->thread, text));
		reader->thread = 0;
		reader->in_stack = false;
	} else if (reader->frame_indent ? !indent_of(line) && !str_find_char(text, '`')
					: str_starts_with(text, STR("dtrace:"))) {
		stray_lines_add(&listing->strays, input_line_number(listing->source->input));
	} else if (!reader->in_stack && !reader->first.len) {
		strbuf_add(&reader->first, line);
	} else {
		TRY(settle_first_line(reader, line));
		TRY(listing_add_frame(listing, text));
	}
	return NULL;
}

struct survey {
	size_t lines, frames, indented_frames, entries, probe_lines;
	size_t frame_indent; /* of the first that has any */
};

/* Prose and source code quote with backticks too, but not straight after a line's first word. */
static bool looks_like_frame(struct str text)
{
	uint64_t address;
	const char *tick = str_find_char(text, '`');
	if (str_starts_with(text, STR("0x")) && str_to_hex(text, &address))
		return true;
	return tick && tick > text.ptr && !char_is_blank(tick[-1]) && tick == str_find_last_char(text, '`') &&
	       tick + 1 < str_end(text) && !char_is_blank(tick[1]);
}

static struct survey survey_lines(struct str head)
{
	struct survey survey = {0};
	for (bool after_frame = false; head.len;) {
		struct str line = str_split(&head, '\n'), text = str_trim(line);
		if (!text.len)
			continue;
		bool is_frame = looks_like_frame(text);
		survey.frames += is_frame;
		survey.lines++;
		survey.probe_lines += is_probe_line(text);
		survey.indented_frames += is_frame && indent_of(line);
		if (is_frame && !survey.frame_indent)
			survey.frame_indent = indent_of(line);
		strip_key(line, survey.frame_indent, &text);
		survey.entries += after_frame && listing_is_count(text);
		after_frame = is_frame;
	}
	return survey;
}

static enum fit sniff_dtrace(struct str head)
{
	struct survey survey = survey_lines(head);
	if (sniff_is_binary(head) || (survey.frames + survey.entries + survey.probe_lines) * 8 < survey.lines)
		return FIT_NONE;
	if (survey.entries)
		return FIT_LIKELY;
	return (survey.indented_frames + survey.probe_lines) * 2 > survey.lines ? FIT_POSSIBLE : FIT_NONE;
}

static struct error *read_dtrace(const struct source *source, struct builder *builder)
{
	SCOPED(reader_deinit)
	struct reader reader = {.listing = {.source = source, .builder = builder, .parse = parse_frame}};
	struct str head = str_head(input_peek(source->input, SNIFF_BYTES), SNIFF_BYTES);
	reader.frame_indent = survey_lines(head).frame_indent;
	for (struct str line; input_line(source->input, &line);)
		TRY(read_line(&reader, line));
	TRY(settle_first_line(&reader, STR("")));
	listing_finish(&reader.listing);
	return NULL;
}

const struct format dtrace_format = {
	.name = "dtrace",
	.description = "DTrace's aggregations by stack",
	.sniff = sniff_dtrace,
	.read = read_dtrace,
};
