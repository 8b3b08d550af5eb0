/*
 * bpftrace's maps with stacks among their keys. Each map is a metric.
 *
 *	@name[KEY,
 *	    innermost+12
 *	    outermost+345
 *	, KEY]: COUNT
 *
 * The other keys, usually comm and pid, name the thread. Of two stacks, the kernel's is the inner one.
 */
#include "formats/aggregations/listing.h"
#include "formats/printed_frame.h"

struct reader {
	struct listing listing;
	bool in_entry;
	struct strbuf map, label;
	int64_t id;
	size_t first_stack_len; /* frames, once a second stack has begun */
};

static void reader_deinit(struct reader *reader)
{
	listing_deinit(&reader->listing);
	strbuf_deinit(&reader->map);
	strbuf_deinit(&reader->label);
}

/* "symbol+12", "0x7f12", or in perf mode "7f12 symbol+12 (module)"; newer versions add "@file:line". */
static void parse_frame(struct str text, struct printed_frame *printed)
{
	if (text.ptr[0] == '\t' && str_find_char(str_trim(text), ' ') && printed_frame_parse(text, printed))
		return;
	text = str_trim(text);
	bool inlined = str_strip_prefix(&text, STR("[inlined] "));
	const char *at = str_find_char(text, '@'), *colon = str_find_last_char(text, ':');
	uint64_t line;
	*printed = (struct printed_frame){.inlined = inlined};
	if (at && colon > at && str_to_u64(str_between(colon + 1, str_end(text)), &line)) {
		printed->file = str_between(at + 1, colon);
		printed->line = (uint32_t)line;
		text = str_between(text.ptr, at);
	}
	printed->symbol = symbol_without_offset(text);
}

/* Removes "@name[" and gives the name. */
static bool strip_opening(struct str *line, struct str *map)
{
	const char *bracket = str_starts_with(*line, STR("@")) ? str_find_char(*line, '[') : NULL;
	if (!bracket || str_find_char(str_between(line->ptr, bracket), ' '))
		return false;
	*map = str_between(line->ptr + 1, bracket);
	*line = str_between(bracket + 1, str_end(*line));
	return true;
}

/* Removes "]: VALUE" and gives the value. */
static bool strip_closing(struct str *line, struct str *value)
{
	const char *bracket = str_find_last_char(*line, ']');
	if (!bracket || !str_starts_with(str_between(bracket, str_end(*line)), STR("]:")))
		return false;
	*value = str_trim(str_between(bracket + 2, str_end(*line)));
	*line = str_between(line->ptr, bracket);
	return true;
}

static void add_keys(struct reader *reader, struct str keys)
{
	while (keys.len) {
		struct str key = str_trim(str_split(&keys, ','));
		int64_t id;
		if (reader->id == NO_PID && str_to_i64(key, &id))
			reader->id = id;
		else if (key.len)
			strbuf_join(&reader->label, ", ", "%.*s", STR_ARG(key));
	}
}

/* Marks the kernel's stack, and puts it first. */
static void arrange_stacks(struct reader *reader)
{
	struct builder *builder = reader->listing.builder;
	id_vec *frames = &reader->listing.frames;
	size_t kernel_len = reader->first_stack_len;
	if (!kernel_len || !frame_is_kernel_entry(builder->profile, frames->data[kernel_len - 1])) {
		if (!frames->len || !frame_is_kernel_entry(builder->profile, vec_last(frames)))
			return;
		size_t user_len = kernel_len;
		kernel_len = frames->len - user_len;
		vec_reserve(frames, user_len);
		memcpy(frames->data + frames->len, frames->data, user_len * sizeof *frames->data);
		memmove(frames->data, frames->data + user_len, frames->len * sizeof *frames->data);
	}
	listing_mark_kernel(&reader->listing, kernel_len);
}

static void skip_line(struct reader *reader)
{
	stray_lines_add(&reader->listing.strays, input_line_number(reader->listing.source->input));
}

/* Reads keys, and ends the entry if the line does. */
static struct error *read_keys(struct reader *reader, struct str keys)
{
	struct builder *builder = reader->listing.builder;
	struct str value = STR("");
	reader->in_entry = !strip_closing(&keys, &value);
	add_keys(reader, keys);
	if (reader->in_entry) {
		if (!reader->first_stack_len)
			reader->first_stack_len = reader->listing.frames.len;
		return NULL;
	}
	if (!listing_is_count(value)) { /* a histogram, or stats() */
		reader->listing.frames.len = 0;
		skip_line(reader);
		return NULL;
	}
	arrange_stacks(reader);
	uint32_t name = builder_string(builder, strbuf_str(&reader->label));
	uint32_t thread = builder_thread(builder, (struct thread){reader->id, reader->id, name, name, 0});
	return listing_add_sample(&reader->listing,
				  reader->map.len ? strbuf_str(&reader->map) : STR("samples"), thread, value);
}

static struct error *read_line(struct reader *reader, struct str line)
{
	struct str text = str_trim(line), map;
	if (!text.len || text.ptr[0] == '#' || str_starts_with(line, STR("Attach")))
		return NULL;
	if (strip_opening(&text, &map)) {
		if (reader->in_entry)
			skip_line(reader);
		reader->listing.frames.len = reader->first_stack_len = reader->map.len = reader->label.len =
			0;
		reader->id = NO_PID;
		strbuf_add(&reader->map, map);
		return read_keys(reader, text);
	}
	if (reader->in_entry && (text.ptr[0] == ',' || text.ptr[0] == ']'))
		return read_keys(reader, text);
	if (reader->in_entry && char_is_blank(line.ptr[0]))
		return listing_add_frame(&reader->listing, line);
	skip_line(reader);
	return NULL;
}

static enum fit sniff_bpftrace(struct str head)
{
	for (bool in_entry = false; head.len;) {
		struct str line = str_split(&head, '\n'), text = str_trim(line), part;
		if (!text.len)
			continue;
		if (in_entry && char_is_blank(line.ptr[0]))
			return FIT_CERTAIN;
		bool has_keys = strip_opening(&text, &part) || (in_entry && text.ptr[0] == ',');
		in_entry = has_keys && (!text.len || str_ends_with(text, STR(",")));
	}
	return FIT_NONE;
}

static struct error *read_bpftrace(const struct source *source, struct builder *builder)
{
	SCOPED(reader_deinit)
	struct reader reader = {.listing = {.source = source, .builder = builder, .parse = parse_frame}};
	for (struct str line; input_line(source->input, &line);)
		TRY(read_line(&reader, line));
	listing_finish(&reader.listing);
	return NULL;
}

const struct format bpftrace_format = {
	.name = "bpftrace",
	.description = "bpftrace's maps with stacks as keys",
	.sniff = sniff_bpftrace,
	.read = read_bpftrace,
};
