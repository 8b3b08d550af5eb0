#include "render/name_fit.h"

#include <ctype.h>
#include <sys/param.h>

#include "base/text.h"

#define GAP "…"

enum { DEEPEST_KEPT = 3, SHORTEST_SCOPE = 4 };

/* How much of `rest` is an operator's name, an arrow or a last scope such as ".<init>", whose brackets open
 * and close nothing. */
static size_t unbracketed_length(struct str rest)
{
	if (str_starts_with(rest, STR("->")))
		return 2;
	if (str_starts_with(rest, STR(".<"))) {
		size_t end = 2;
		while (end < rest.len && islower((unsigned char)rest.ptr[end]))
			end++;
		struct str after = str_skip(rest, end);
		return str_starts_with(after, STR(">")) && !str_starts_with(after, STR(">.")) ? end + 1 : 0;
	}
	size_t length = strlen("operator");
	if (!str_starts_with(rest, STR("operator")))
		return 0;
	while (length < rest.len && str_find_char(STR("<>=-"), rest.ptr[length]))
		length++;
	return length;
}

/* Copies the name without what lies within more than `kept` brackets. A leading bracket is not counted,
 * since Rust's "<Type as Trait>::method" says nothing without it. */
static void add_shallow(struct strbuf *out, struct str name, ptrdiff_t kept)
{
	bool in_leading = str_starts_with(name, STR("<"));
	ptrdiff_t depth = 0;
	for (struct str rest = name; rest.len;) {
		size_t plain = unbracketed_length(rest);
		int c = plain ? 0 : (unsigned char)rest.ptr[0];
		struct str piece = str_head(rest, plain ? plain : 1);
		rest = str_skip(rest, piece.len);
		depth -= (c == '>' || c == ')') && depth > 0;
		bool shown = depth - in_leading <= kept;
		if (shown)
			strbuf_add(out, piece);
		else if (!str_ends_with(strbuf_str(out), STR(GAP)))
			strbuf_add(out, STR(GAP));
		depth += c == '<' || c == '(';
		in_leading &= depth > 0;
	}
}

/* Whether what follows a dot still belongs to the name before it, as in "libc.so.6" or "parse.cold". */
static bool is_suffix(struct str rest)
{
	static const char *const suffixes[] = {"c",  "cc", "cpp", "cxx", "h",	 "hh",	 "hpp",	 "S",
					       "s",  "rs", "go",  "py",	 "js",	 "ts",	 "java", "lua",
					       "rb", "so", "ko",  "tcc", "cold", "isra", "part", "constprop"};
	size_t length = 0;
	while (length < rest.len && (isalpha((unsigned char)rest.ptr[length]) || rest.ptr[length] == '_'))
		length++;
	for (size_t i = 0; i < ARRAY_LEN(suffixes); i++)
		if (str_equal(str_head(rest, length), str_from(suffixes[i])))
			return true;
	return !rest.len || char_is_digit(rest.ptr[0]);
}

/* The length of the separator of scopes at this place, or 0. */
static size_t separator_length(struct str name, size_t at)
{
	if (str_starts_with(str_skip(name, at), STR("::")))
		return 2;
	if (name.ptr[at] == '/')
		return !str_ends_with(str_head(name, at), STR("operator"));
	return name.ptr[at] == '.' && !is_suffix(str_skip(name, at + 1));
}

void text_add_cut(struct strbuf *out, struct str text, size_t columns)
{
	bool cut = columns > 0 && text_fit(text, columns).len < text.len;
	strbuf_add(out, text_fit(text, columns - cut));
	if (cut)
		strbuf_add(out, STR(GAP));
}

/* Where the first separator from `at` on lies, or the name's length. */
static size_t next_separator(struct str name, size_t at)
{
	while (at < name.len && !separator_length(name, at))
		at++;
	return at;
}

static void add_innermost_scopes(struct strbuf *out, struct str name, size_t columns)
{
	struct str scope = {0}, rest = name, tail = name; /* the tail is the rest with its separator */
	size_t width = text_width(name), at = next_separator(name, 1);
	while (at < name.len && width >= columns) {
		width -= text_width(str_between(tail.ptr, name.ptr + at));
		scope = str_between(rest.ptr, name.ptr + at);
		tail = str_skip(name, at);
		rest = str_skip(tail, separator_length(name, at));
		at = next_separator(name, name.len - rest.len);
	}
	if (width >= columns) {
		text_add_cut(out, rest, columns);
		return;
	}
	bool keeps_a_scope = at < name.len;
	if (keeps_a_scope || columns - width < MIN(SHORTEST_SCOPE, text_width(scope)))
		strbuf_add(out, STR(GAP));
	else
		text_add_cut(out, scope, columns - width);
	strbuf_add(out, tail);
}

/* The length of a place such as " parser.py:12" that ends the name, or 0. */
static size_t place_length(struct str name)
{
	const char *space = str_find_last_char(name, ' '), *colon = str_find_last_char(name, ':');
	uint64_t line;
	bool is_place = space && space > name.ptr && colon && colon > space &&
			str_to_u64(str_between(colon + 1, str_end(name)), &line);
	return is_place ? (size_t)(str_end(name) - space) : 0;
}

void name_add_fitted(struct strbuf *out, struct str name, size_t columns)
{
	SCOPED(strbuf_deinit) struct strbuf shallow = {0};
	struct str text = name;
	for (ptrdiff_t kept = DEEPEST_KEPT; kept >= 0 && text_width(text) > columns; kept--) {
		shallow.len = 0;
		add_shallow(&shallow, name, kept);
		text = strbuf_str(&shallow);
	}
	if (text_width(text) > columns)
		text.len -= place_length(text);
	if (text_width(text) > columns)
		add_innermost_scopes(out, text, columns);
	else
		strbuf_add(out, text);
}
