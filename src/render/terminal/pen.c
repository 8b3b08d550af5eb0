#include <sys/param.h>

#include "base/text.h"
#include "render/name_fit.h"
#include "render/terminal/screen.h"

attr_t tint_attributes(const struct session *session, enum tint tint)
{
	if (tint == TINT_FAINT || tint == TINT_STRONG)
		return tint == TINT_FAINT ? A_DIM : A_BOLD;
	return session->options->colour ? COLOR_PAIR(tint) : A_NORMAL;
}

void pen_put(struct pen *pen, attr_t attributes, struct str text)
{
	text = text_fit(text, (size_t)MAX(COLS - pen->column, 0));
	attrset(pen->is_reversed ? A_REVERSE | (attributes & A_UNDERLINE) : attributes);
	if (text.len)
		mvaddnstr(pen->row, pen->column, text.ptr, (int)text.len);
	pen->column += (int)text_width(text);
}

void pen_pad_to(struct pen *pen, attr_t attributes, int column)
{
	while (pen->column < MIN(column, COLS))
		pen_put(pen, attributes, STR(" "));
}

void pen_put_fitted(struct pen *pen, attr_t attributes, struct str name, int width)
{
	SCOPED(strbuf_deinit) struct strbuf fitted = {0};
	name_add_fitted(&fitted, name, (size_t)MAX(width, 0));
	pen_put(pen, attributes, strbuf_str(&fitted));
}

void pen_put_right(struct pen *pen, enum tint tint, const char *text, int width)
{
	pen_pad_to(pen, A_NORMAL, pen->column + MAX(width - (int)strlen(text), 1));
	pen_put(pen, tint_attributes(pen->session, tint), str_from(text));
}
