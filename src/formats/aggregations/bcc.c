/*
 * The text of bcc's `profile` and `offcputime`, and of their libbpf versions. Only the heading tells them
 * apart.
 *
 *	    kernel_function
 *	    --
 *	    user_function
 *	    -                name (4242)
 *	        COUNT
 */
#include "formats/aggregations/listing.h"
#include "formats/import.h"
#include "formats/printed_frame.h"

struct reader {
	struct listing listing;
	size_t kernel_frames; /* if a "--" has said so */
	bool lacks_user_stack;
	uint32_t thread; /* of the entry whose count comes next, or NO_ID */
};

static void reader_deinit(struct reader *reader)
{
	listing_deinit(&reader->listing);
}

/* Some versions print Python's b'text'. */
static struct str unquote(struct str text)
{
	bool is_quoted = text.len > 2 && str_starts_with(text, STR("b'")) && str_ends_with(text, STR("'"));
	return is_quoted ? str_between(text.ptr + 2, str_end(text) - 1) : text;
}

/* "symbol", or with an address before it: "ffffffff81 symbol", "#0 0x7f12 symbol+0x4 (module+0x12)". */
static void parse_frame(struct str text, struct printed_frame *printed)
{
	enum { SHORTEST_ADDRESS = 6 };
	if (text.ptr[0] == '#')
		str_next_word(&text);
	struct str rest = text;
	if (str_next_word(&rest).len >= SHORTEST_ADDRESS && rest.len && printed_frame_parse(text, printed))
		text = printed->symbol;
	else
		*printed = (struct printed_frame){0};
	if (str_strip_suffix(&text, STR("_[k]")))
		printed->kind = FRAME_KERNEL;
	printed->symbol = symbol_without_offset(unquote(text));
}

static bool parse_process(struct str text, struct str *name, int64_t *pid)
{
	const char *open = str_find_last_char(text, '(');
	if (!open || !str_equal(str_next_word(&text), STR("-")) || !str_strip_suffix(&text, STR(")")))
		return false;
	*name = unquote(str_trim(str_between(text.ptr, open)));
	return str_to_i64(str_between(open + 1, str_end(text)), pid);
}

/* "Tracing off-CPU time (us) of ..." */
static bool is_waits_heading(struct str text)
{
	return str_find(text, STR("Tracing")) && str_find(text, STR("off-CPU")) &&
	       str_find(text, STR("(us)"));
}

static struct error *end_entry(struct reader *reader, struct str count)
{
	struct listing *listing = &reader->listing;
	struct builder *builder = listing->builder;
	size_t kernel_frames = reader->kernel_frames;
	for (size_t i = 0; !reader->kernel_frames && i < listing->frames.len; i++)
		if (frame_is_kernel_entry(builder->profile, listing->frames.data[i]))
			kernel_frames = i + 1;
	listing_mark_kernel(listing, kernel_frames);
	if (reader->lacks_user_stack) {
		uint32_t truncated = builder_truncated_stack(builder);
		vec_push(&listing->frames, builder->profile->stacks.data[truncated].frame);
	}
	uint32_t thread = reader->thread;
	reader->thread = NO_ID;
	reader->kernel_frames = reader->lacks_user_stack = 0;
	return listing_add_sample(listing, listing->wait_unit ? STR(METRIC_OFF_CPU) : STR("samples"), thread,
				  count);
}

static struct error *read_line(struct reader *reader, struct str line)
{
	struct listing *listing = &reader->listing;
	struct str text = str_trim(line), name;
	int64_t pid;
	if (!text.len || line.ptr[0] == '#' || str_starts_with(text, STR("Sampling at ")) ||
	    str_equal(text, STR("^C")))
		return NULL;
	if (reader->thread != NO_ID && listing_is_count(text))
		return end_entry(reader, text);
	if (reader->thread != NO_ID && char_is_blank(line.ptr[0]))
		return error_new("%s:%ju: a count should follow the name of the process, not '%.*s'",
				 listing->source->path, (uintmax_t)input_line_number(listing->source->input),
				 STR_ARG(str_head(text, 40)));
	if (listing_is_count(text) && char_is_blank(line.ptr[0]))
		return error_new("%s:%ju: a line such as '-  name (4242)' should come before this count",
				 listing->source->path, (uintmax_t)input_line_number(listing->source->input));
	if (is_waits_heading(text)) {
		listing->wait_unit = 1000;
	} else if (parse_process(text, &name, &pid)) {
		uint32_t id = builder_string(listing->builder, name);
		reader->thread = builder_thread(listing->builder, (struct thread){pid, pid, id, id, 0});
	} else if (!char_is_blank(line.ptr[0])) {
		stray_lines_add(&listing->strays, input_line_number(listing->source->input));
	} else if (str_equal(text, STR("--"))) {
		reader->kernel_frames = listing->frames.len;
	} else if (str_equal(text, STR("[Missed User Stack]"))) {
		reader->lacks_user_stack = true;
	} else {
		return listing_add_frame(listing, text);
	}
	return NULL;
}

static enum fit sniff_bcc(struct str head)
{
	struct str name;
	int64_t pid;
	for (bool after_process = false; head.len;) {
		struct str text = str_trim(str_split(&head, '\n'));
		if ((after_process && listing_is_count(text)) || is_waits_heading(text))
			return FIT_CERTAIN;
		if (text.len)
			after_process = parse_process(text, &name, &pid);
	}
	return FIT_NONE;
}

static struct error *read_bcc(const struct source *source, struct builder *builder)
{
	SCOPED(reader_deinit)
	struct reader reader = {.listing = {.source = source, .builder = builder, .parse = parse_frame},
				.thread = NO_ID};
	size_t first_sample = builder->profile->samples.len;
	for (struct str line; input_line(source->input, &line);)
		TRY(read_line(&reader, line));
	listing_finish(&reader.listing);
	import_mark_truncated(builder, first_sample);
	return NULL;
}

const struct format bcc_format = {
	.name = "bcc",
	.description = "the text of bcc's profile and offcputime",
	.sniff = sniff_bcc,
	.read = read_bcc,
};
