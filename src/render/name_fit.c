#include "render/name_fit.h"

#include "base/text.h"

#define GAP "…"

enum { DEEPEST_KEPT = 3, LONGEST_EXTENSION = 4 };

/* How much of `rest` is an operator's name or an arrow, whose brackets open and close nothing. */
static size_t unbracketed_length(struct str rest)
{
	if (str_starts_with(rest, STR("->")))
		return 2;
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

/* The length of the separator that `rest` starts with, or 0. The dot of a file's extension is none. */
static size_t separator_length(struct str rest)
{
	if (str_starts_with(rest, STR("::")))
		return 2;
	bool is_member =
		rest.ptr[0] == '.' && rest.len > LONGEST_EXTENSION && !char_is_digit(rest.ptr[rest.len - 1]);
	return rest.ptr[0] == '/' || is_member;
}

/* From the first separator that leaves at most `columns`, or else from the last. */
static struct str fitting_tail(struct str name, size_t columns)
{
	struct str tail = name;
	size_t width = text_width(name);
	for (size_t i = 1; i < name.len && width > columns; i++) {
		struct str rest = str_skip(name, i);
		if (separator_length(rest)) {
			width -= text_width(str_between(tail.ptr, rest.ptr));
			tail = rest;
		}
	}
	return tail;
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
	if (text_width(text) > columns && columns > 1) {
		struct str tail = fitting_tail(text, columns - 1);
		if (text_width(tail) < columns)
			strbuf_add(out, STR(GAP));
		else /* There is no room for anything but the last part itself. */
			tail = str_skip(tail, separator_length(tail));
		text = tail;
	}
	bool cut = text_width(text) > columns && columns > 0;
	strbuf_add(out, text_fit(text, columns - cut));
	if (cut)
		strbuf_add(out, STR(GAP));
}
