#include "formats/folded/shape.h"

#include "base/bounds.h"

/* By its shape alone, so that a count out of range is an error and not a stray line. */
static bool is_count(struct str word)
{
	int64_t value;
	size_t digits = 0, points = 0, commas = 0, signs = str_starts_with(word, STR("-"));
	for (size_t i = 0; i < word.len; i++) {
		digits += char_is_digit(word.ptr[i]);
		points += word.ptr[i] == '.';
		commas += word.ptr[i] == ',';
	}
	return (digits && (points <= 1 || commas) && signs + digits + points + commas == word.len &&
		!str_ends_with(word, STR(","))) ||
	       str_to_fixed(word, 0, &value);
}

bool folded_strip_count(struct str *line, struct str *count)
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

bool folded_is_remark(struct str line)
{
	line = str_trim(line);
	return !line.len || line.ptr[0] == '#';
}

bool folded_is_label(struct str text)
{
	return str_ends_with(str_trim(text), STR(":")) && !str_find_char(text, ';');
}

/* Words with blanks between them. A function's name has those only beside brackets and the like. */
static bool is_prose(struct str text)
{
	const char *open = str_ends_with(text, STR(")")) ? str_find_char(text, '(') : NULL;
	bool has_parameters = open && open > text.ptr && open[-1] != ' ';
	if (has_parameters || (open && str_find_char(str_between(open, str_end(text)), '.')))
		return false;
	return (str_find_char(text, ' ') || str_find_char(text, '\t')) && !str_find_char(text, ';') &&
	       !str_find(text, STR("::")) && (!str_find_char(text, '<') || str_find(text, STR(" <"))) &&
	       !str_find_char(text, '`') && text.ptr[0] != '[' && !str_starts_with(text, STR("operator"));
}

static bool is_year(struct str count)
{
	return count.len == 4 && (str_starts_with(count, STR("19")) || str_starts_with(count, STR("20")));
}

bool folded_is_dated_prose(struct str name, struct str count)
{
	return is_year(count) && is_prose(name);
}

/* A thread such as "Web Content" may have samples without frames, but then it has others too. */
static bool is_title(struct str name, struct str count, struct str rest)
{
	if (str_find_char(name, ';'))
		return is_year(count) && str_find(name, STR("; ")) && rest.len && !str_find(rest, STR("; "));
	bool has_gap = !str_trim(str_split(&(struct str){rest.ptr, rest.len}, '\n')).len;
	bool is_one_word_title = is_year(count) && str_find_char(rest, ';') &&
				 (has_gap || (name.ptr[0] >= 'A' && name.ptr[0] <= 'Z'));
	AUTO(free) char *as_root = xasprintf("%.*s;", STR_ARG(name));
	return (is_prose(name) || is_one_word_title) && !str_find(rest, str_from(as_root));
}

/* Removes the lines above the first stack, and gives their number. A line that could be a stack of one frame
 * goes with a dated title below it. */
static uint64_t skip_titles(struct str *text)
{
	enum { MOST_LINES_ABOVE = 12 };
	struct str rest = *text, count;
	uint64_t above = 0;
	bool has_title = false, has_stack = false;
	for (uint64_t lines = 0; rest.len && lines <= MOST_LINES_ABOVE; lines++) {
		struct str from_here = rest, line = str_split(&rest, '\n');
		if (folded_is_remark(line) || !folded_strip_count(&line, &count) || !str_trim(line).len ||
		    folded_is_label(line))
			continue;
		struct str shorter = line, other;
		bool is_pair = folded_strip_count(&shorter, &other) && !is_prose(str_trim(shorter));
		if (!is_pair && is_title(str_trim(line), count, rest) && (!has_stack || is_year(count))) {
			has_title = true;
			has_stack = false;
			continue;
		}
		if (has_title && !has_stack) {
			*text = from_here;
			above = lines;
		}
		has_stack = true;
		if (is_pair || str_find_char(line, ';'))
			break;
	}
	return above;
}

struct survey {
	size_t lines, counted, counted_twice, nested, prose;
};

/* `cut` says that the last line goes on beyond `text`. */
static struct survey survey_lines(struct str text, bool cut)
{
	struct survey survey = {0};
	skip_titles(&text);
	while (cut ? str_find_char(text, '\n') != NULL : text.len > 0) {
		struct str line = str_split(&text, '\n'), count;
		if (folded_is_remark(line))
			continue;
		survey.lines++;
		if (!folded_strip_count(&line, &count) || !str_trim(line).len || folded_is_label(line))
			continue;
		survey.counted++;
		survey.nested += str_find_char(line, ';') != NULL;
		struct str shorter = line;
		bool has_two = folded_strip_count(&shorter, &count);
		survey.counted_twice += has_two;
		survey.prose += is_prose(str_trim(has_two ? shorter : line));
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
	/* A table or a log may end its lines in numbers too, and source code has semicolons. */
	size_t stacks = survey.counted - survey.prose;
	bool plausible = stacks && (stacks + 2 * survey.nested) * 2 >= survey.lines;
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

struct folded_shape folded_shape_of(struct input *input)
{
	struct str head = str_head(input_peek(input, SNIFF_BYTES), SNIFF_BYTES);
	uint64_t lines_above = skip_titles(&head);
	return (struct folded_shape){count_columns(input), lines_above};
}
