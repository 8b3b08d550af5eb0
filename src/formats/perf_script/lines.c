#include "formats/perf_script/lines.h"

/* The least columns that perf prints these in. The period's include the blank before it. */
enum { CPU_WIDTH = 5, PERIOD_WIDTH = 11, ADDRESS_WIDTH = 16 };

struct word {
	struct str text;
	size_t width; /* with the blanks before it */
};

static struct word take_first_word(struct str *rest)
{
	size_t before = rest->len;
	struct str text = str_next_word(rest);
	return (struct word){text, before - rest->len};
}

/* `rest` ends in no blank, before and after. */
static struct word take_last_word(struct str *rest)
{
	struct str all = *rest;
	while (rest->len && !char_is_blank(rest->ptr[rest->len - 1]))
		rest->len--;
	struct str text = str_skip(all, rest->len);
	while (rest->len && char_is_blank(rest->ptr[rest->len - 1]))
		rest->len--;
	return (struct word){text, all.len - rest->len};
}

static bool is_address(struct word word)
{
	uint64_t address;
	return word.width >= ADDRESS_WIDTH && str_to_hex(word.text, &address);
}

static bool is_event(struct str word)
{
	return word.len > 1 && word.ptr[word.len - 1] == ':';
}

static bool parse_time(struct str word, int64_t *time)
{
	int64_t value;
	bool valid = str_strip_suffix(&word, STR(":")) && word.len && char_is_digit(word.ptr[0]) &&
		     str_find_char(word, '.') && str_to_fixed(word, 9, &value) && value <= MAX_TIME;
	if (valid)
		*time = value;
	return valid;
}

static bool parse_period(struct str word, int64_t *period)
{
	uint64_t value;
	bool valid = str_to_u64(word, &value) && value <= INT64_MAX;
	if (valid)
		*period = (int64_t)value;
	return valid;
}

static bool parse_cpu(struct str word, uint32_t *cpu)
{
	int64_t value;
	bool valid = str_strip_prefix(&word, STR("[")) && str_strip_suffix(&word, STR("]")) &&
		     str_to_i64(word, &value);
	if (valid)
		*cpu = value >= 0 && value < NO_CPU ? (uint32_t)value : NO_CPU;
	return valid;
}

static bool parse_ids(struct str word, struct script_columns *columns)
{
	int64_t pid = NO_PID, tid;
	if ((str_find_char(word, '/') && !str_to_i64(str_split(&word, '/'), &pid)) || !str_to_i64(word, &tid))
		return false;
	columns->pid = pid;
	columns->tid = tid;
	return true;
}

static bool is_misc(struct str word)
{
	for (size_t i = 0; i < word.len; i++)
		if (!str_find_char(STR("KUHGgMESp"), word.ptr[i]))
			return false;
	return word.len > 0;
}

/* COMM PID/TID [CPU] MISC */
static void parse_thread_columns(struct str text, bool may_have_tid, struct script_columns *columns)
{
	struct str rest = text;
	struct word word = take_last_word(&rest);
	if (is_misc(word.text))
		word = take_last_word(&rest);
	if (parse_cpu(word.text, &columns->cpu)) {
		text = rest;
		word = take_last_word(&rest);
	}
	if (may_have_tid && parse_ids(word.text, columns))
		text = rest;
	columns->comm = str_trim(text);
}

/* PERIOD EVENT: */
static void parse_after_time(struct str text, struct script_columns *columns)
{
	struct str rest = text;
	struct word word = take_first_word(&rest);
	struct str after = rest;
	struct word next = take_first_word(&after);
	if ((word.width < ADDRESS_WIDTH || is_event(next.text)) &&
	    parse_period(word.text, &columns->period)) {
		text = rest;
		rest = after;
		word = next;
	}
	if (is_event(word.text)) {
		columns->event = str_head(word.text, word.text.len - 1);
		text = rest;
	}
	columns->rest = text;
}

/* Without a time between them, only its width or its neighbour tells the period from the thread. */
static struct str strip_period(struct str text, struct script_columns *columns)
{
	struct str rest = text;
	struct word word = take_last_word(&rest);
	struct str earlier = rest, neighbour = take_last_word(&earlier).text;
	struct script_columns unused;
	bool is_period = word.width + !rest.len >= PERIOD_WIDTH ||
			 (neighbour.len >= CPU_WIDTH && parse_cpu(neighbour, &unused.cpu)) ||
			 (str_find_char(neighbour, '/') && parse_ids(neighbour, &unused));
	return is_period && parse_period(word.text, &columns->period) ? rest : text;
}

/* Takes the event or finds the address, and gives what stands before. A word of COMM may end in a colon too,
 * but no number comes before it and some column comes after. */
static struct str parse_without_time(struct str line, struct script_columns *columns)
{
	struct str before = str_head(line, 0);
	for (struct str rest = line;;) {
		struct str from_word = rest;
		struct word word = take_first_word(&rest);
		struct str after = rest;
		struct word next = take_first_word(&after);
		/* COMM is padded to the width of an address. */
		if (!word.text.len || (is_address(word) && (before.len || word.width > ADDRESS_WIDTH))) {
			columns->rest = from_word;
			return before;
		}
		bool follows_number = before.len && str_find_char(STR("0123456789]"), str_end(before)[-1]);
		if (is_event(word.text) && (follows_number || !next.text.len || is_address(next))) {
			columns->event = str_head(word.text, word.text.len - 1);
			columns->rest = rest;
			return before;
		}
		before = str_between(line.ptr, rest.ptr);
	}
}

static void clear_columns(struct script_columns *columns)
{
	*columns = (struct script_columns){.comm = STR(""),
					   .event = STR(""),
					   .rest = STR(""),
					   .pid = NO_PID,
					   .tid = NO_PID,
					   .time = NO_TIME,
					   .period = -1,
					   .cpu = NO_CPU};
}

static bool parse_around_time(struct str line, bool may_have_tid, struct script_columns *columns)
{
	for (struct str rest = line; str_split(&rest, ':').len || rest.len;) {
		struct str before = str_head(line, line.len - rest.len);
		if ((rest.len && !char_is_blank(rest.ptr[0])) ||
		    !parse_time(take_last_word(&before).text, &columns->time))
			continue;
		parse_thread_columns(before, may_have_tid, columns);
		parse_after_time(rest, columns);
		return true;
	}
	return false;
}

void script_guess_columns(struct str line, bool may_have_tid, struct script_columns *columns)
{
	clear_columns(columns);
	if (!parse_around_time(line, may_have_tid, columns))
		parse_thread_columns(strip_period(parse_without_time(line, columns), columns), may_have_tid,
				     columns);
}

bool script_parse_columns(struct str line, const struct script_layout *layout, struct script_columns *columns)
{
	struct str content = str_trim(line);
	clear_columns(columns);
	if (!layout->has_columns && layout->has_chains)
		return !content.len;
	if (!content.len || line.ptr[0] == '#' || line.ptr[0] == '\t')
		return false;
	if (layout->has_time)
		return parse_around_time(line, layout->has_tid, columns);
	script_guess_columns(line, layout->has_tid, columns);
	if (layout->has_tid && columns->tid == NO_PID && !str_starts_with(content, STR(":-1")))
		return false;
	if (layout->has_event)
		return columns->event.len > 0;
	if (!layout->has_chains)
		return script_own_frame(columns, layout).len > 0;
	enum script_line kind = script_classify(line);
	return kind != LINE_FRAME && kind != LINE_SOURCE;
}

bool script_is_side_record(const struct script_columns *columns)
{
	return str_starts_with(columns->event.len ? columns->event : str_trim(columns->rest),
			       STR("PERF_RECORD_"));
}

struct str script_own_frame(const struct script_columns *columns, const struct script_layout *layout)
{
	/* The last address is the instruction's: a data address may come before it. */
	struct str frame = STR("");
	for (struct str rest = columns->rest; rest.len;) {
		struct str from_word = rest;
		if (is_address(take_first_word(&rest)) && (!layout->has_chains || str_trim(rest).len))
			frame = from_word;
	}
	if (!frame.len && script_classify(columns->rest) == LINE_FRAME &&
	    str_ends_with(str_trim(columns->rest), STR(")")))
		frame = columns->rest;
	return str_trim(frame);
}

/* "file.c:12", "module[address]" or ":0", perhaps with " (inlined)". */
static bool is_source(struct str text)
{
	str_strip_suffix(&text, STR(" (inlined)"));
	const char *colon = str_find_last_char(text, ':');
	uint64_t line;
	return (colon && str_to_u64(str_between(colon + 1, str_end(text)), &line)) ||
	       str_ends_with(text, STR("]")) || str_ends_with(text, STR(":?"));
}

enum script_line script_classify(struct str line)
{
	struct str text = str_trim(line), rest = line;
	if (!text.len || text.ptr[0] == '#' || str_starts_with(text, STR("ABI:")) ||
	    str_starts_with(text, STR("insn:")) || str_starts_with(text, STR("ilen:")))
		return LINE_NOTHING;
	struct word first = take_first_word(&rest);
	uint64_t address;
	if (str_to_hex(first.text, &address) &&
	    (line.ptr[0] == '\t' || first.width >= ADDRESS_WIDTH || str_ends_with(text, STR(")"))))
		return LINE_FRAME;
	return char_is_blank(line.ptr[0]) && is_source(text) ? LINE_SOURCE : LINE_STRAY;
}

void script_parse_source(struct str line, struct printed_frame *frame)
{
	struct str text = str_trim(line);
	frame->inlined |= str_strip_suffix(&text, STR(" (inlined)"));
	const char *colon = str_find_last_char(text, ':');
	uint64_t number;
	if (!colon || !str_to_u64(str_between(colon + 1, str_end(text)), &number) || number > UINT32_MAX ||
	    str_starts_with(text, STR("??:")))
		return;
	frame->file = str_between(text.ptr, colon);
	frame->line = (uint32_t)number;
}
