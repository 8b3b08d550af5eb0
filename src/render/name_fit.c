#include "render/name_fit.h"

#include "base/text.h"

#define GAP "…"

enum { DEEPEST_KEPT = 3 };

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
		char c = plain ? '\0' : rest.ptr[0];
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

/* From the first "::" or '/' that leaves at most `columns`, or else from the last; all of it if it has none.
 */
static struct str fitting_tail(struct str name, size_t columns)
{
	struct str tail = name;
	size_t width = text_width(name);
	for (size_t i = 1; i < name.len && width > columns; i++) {
		struct str rest = str_skip(name, i);
		if (rest.ptr[0] == '/' || str_starts_with(rest, STR("::"))) {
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
		if (tail.len < text.len) {
			strbuf_add(out, STR(GAP));
			columns--;
		}
		text = tail;
	}
	bool cut = text_width(text) > columns && columns > 0;
	strbuf_add(out, text_fit(text, columns - cut));
	if (cut)
		strbuf_add(out, STR(GAP));
}
