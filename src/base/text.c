#include "base/text.h"

#include <utf8proc.h>

struct character {
	size_t bytes; /* 0 if it is not printable */
	size_t columns;
};

/* These make the text around them read in another order, or break its line. */
static bool is_layout_control(int32_t code)
{
	return code == 0x061c || code == 0x200e || code == 0x200f || (code >= 0x2028 && code <= 0x202e) ||
	       (code >= 0x2066 && code <= 0x2069);
}

static struct character first_wide_character(struct str s)
{
	int32_t code = 0;
	ssize_t bytes = utf8proc_iterate((const uint8_t *)s.ptr, (ssize_t)s.len, &code);
	/* Controls, and the code points that XML forbids. */
	if (bytes <= 0 || code < 0xa0 || is_layout_control(code) || code == 0xfffe || code == 0xffff)
		return (struct character){0, 1};
	return (struct character){(size_t)bytes, (size_t)utf8proc_charwidth(code)};
}

static inline struct character first_character(struct str s)
{
	return s.ptr[0] >= ' ' && s.ptr[0] <= '~' ? (struct character){1, 1} : first_wide_character(s);
}

static size_t printable_length(struct str s)
{
	size_t len = 0;
	for (size_t step; len < s.len && (step = first_character(str_skip(s, len)).bytes);)
		len += step;
	return len;
}

bool text_is_printable(struct str s)
{
	return printable_length(s) == s.len;
}

void text_add_printable(struct strbuf *out, struct str s)
{
	while (s.len) {
		size_t len = printable_length(s);
		strbuf_add(out, str_head(s, len));
		if (len < s.len)
			strbuf_printf(out, "\\x%02x", (unsigned char)s.ptr[len]);
		s = str_skip(s, len + 1);
	}
}

static struct str measure(struct str s, size_t limit, size_t *columns)
{
	size_t len = 0;
	for (*columns = 0; len < s.len;) {
		struct character next = first_character(str_skip(s, len));
		if (next.columns > limit - *columns)
			break;
		*columns += next.columns;
		len += next.bytes ? next.bytes : 1;
	}
	return str_head(s, len);
}

size_t text_width(struct str s)
{
	size_t columns;
	measure(s, SIZE_MAX, &columns);
	return columns;
}

struct str text_fit(struct str s, size_t columns)
{
	size_t used;
	return measure(s, columns, &used);
}

/* Appends `s`, with each byte that has an entry in `replacements` swapped for that entry. */
static void add_replacing(struct strbuf *out, struct str s, const char *const replacements[256])
{
	size_t start = 0;
	for (size_t i = 0; i < s.len; i++) {
		const char *replacement = replacements[(unsigned char)s.ptr[i]];
		if (!replacement)
			continue;
		strbuf_add(out, str_skip(str_head(s, i), start));
		strbuf_add(out, str_from(replacement));
		start = i + 1;
	}
	strbuf_add(out, str_skip(s, start));
}

void text_add_xml(struct strbuf *out, struct str s)
{
	static const char *const entities[256] = {
		['&'] = "&amp;", ['<'] = "&lt;", ['>'] = "&gt;", ['"'] = "&quot;", ['\''] = "&#39;"};
	add_replacing(out, s, entities);
}

void text_add_csv(struct strbuf *out, struct str s)
{
	static const char *const quotes[256] = {['"'] = "\"\""};
	bool quoted = str_find_char(s, '"') || str_find_char(s, ',');
	if (quoted)
		strbuf_add_char(out, '"');
	if (s.len && str_find_char(STR("=+-@"), s.ptr[0]))
		strbuf_add_char(out, '\'');
	add_replacing(out, s, quotes);
	if (quoted)
		strbuf_add_char(out, '"');
}

void text_add_shell(struct strbuf *out, struct str s)
{
	static const char *const quotes[256] = {['\''] = "'\\''"};
	bool plain = s.len > 0;
	for (size_t i = 0; i < s.len; i++) {
		char c = s.ptr[i], letter = (char)(c | 0x20);
		plain &= char_is_digit(c) || (letter >= 'a' && letter <= 'z') ||
			 str_find_char(STR("_-+=./:,@%"), c);
	}
	if (!plain)
		strbuf_add_char(out, '\'');
	add_replacing(out, s, quotes);
	if (!plain)
		strbuf_add_char(out, '\'');
}
