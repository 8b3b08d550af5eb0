#include <sys/param.h>

#include "base/text.h"
#include "render/quantity.h"
#include "render/terminal/screen.h"

enum {
	INDENT = 2,
	PERCENT_WIDTH = 8,
	NUMBER_WIDTH = 10,
	WIDEST_ASIDE = 24,
	ROOMY_COLUMNS = 120,
	CRAMPED_COLUMNS = 60
};

static void put_percent(struct pen *pen, cost_t cost)
{
	const struct session *session = pen->session;
	const struct view *view =
		session_place(session)->pane == PANE_THREADS ? session->all_threads : session->view;
	struct cell cell = percent_cell(cost, view->total);
	AUTO(free) char *text = xasprintf("%.2f%%", cell.real);
	pen_put_right(pen, cell.tint, cost ? text : "", PERCENT_WIDTH);
}

/* Which columns a list has room and use for. */
struct list_layout {
	bool has_value, has_calls;
	int aside_width;
	uint32_t hidden_levels;
};

static struct list_layout lay_out_list(const struct session *session)
{
	bool is_source = session_place(session)->pane == PANE_SOURCE;
	struct list_layout layout = {.has_value = !is_source && COLS >= CRAMPED_COLUMNS,
				     .has_calls = !is_source && view_has_calls(session->view)};
	bool has_aside = is_source || COLS >= (session->tree ? ROOMY_COLUMNS : CRAMPED_COLUMNS);
	size_t top = session_place(session)->top, end = MIN(top + (size_t)session->rows, session->items.len);
	uint32_t least_level = UINT32_MAX;
	for (size_t i = top; i < end; i++) {
		const struct item *item = &session->items.data[i];
		least_level = MIN(least_level, item->level);
		if (has_aside)
			layout.aside_width =
				MAX(layout.aside_width,
				    (int)MIN(text_width(item->aside), MIN(WIDEST_ASIDE, (size_t)COLS / 5)));
	}
	/* A deep tree slides to the left, so that the selected name stays in sight. */
	uint32_t level = session->tree && end ? session_item(session)->level : 0,
		 room = (uint32_t)COLS / 4 / INDENT;
	if (level > room)
		layout.hidden_levels = MAX(level - room, MIN(least_level, level));
	return layout;
}

static void put_sign(struct pen *pen, const struct item *item)
{
	int end = pen->column + INDENT;
	if (item->continues && item->sign != '+')
		pen_put(pen, A_DIM, STR("↳"));
	else if (item->sign)
		pen_put(pen, A_BOLD, (struct str){&item->sign, 1});
	pen_pad_to(pen, A_NORMAL, end);
}

static void draw_item(struct pen pen, const struct list_layout *layout, const struct item *item)
{
	const struct session *session = pen.session;
	bool is_source = session_place(session)->pane == PANE_SOURCE;
	pen_put(&pen, A_NORMAL, pen.is_reversed ? STR(">") : STR(" "));
	put_percent(&pen, item->self);
	put_percent(&pen, item->total);
	if (layout->has_value)
		pen_put_right(&pen, TINT_FAINT, quantity_text(session->view, item->total).digits,
			      NUMBER_WIDTH);
	if (layout->has_calls)
		pen_put_right(&pen, TINT_NONE, cost_text(item->calls, 0).digits, NUMBER_WIDTH);
	pen_put(&pen, A_NORMAL, STR("  "));
	int name_column = pen.column + (layout->aside_width ? layout->aside_width + INDENT : 0);
	pen_put_fitted(&pen, A_DIM, item->aside, layout->aside_width);
	pen_pad_to(&pen, A_NORMAL,
		   name_column + INDENT * (int)MIN(item->level - MIN(item->level, layout->hidden_levels),
						   (uint32_t)COLS));
	if (session->tree || session_place(session)->pane == PANE_THREADS)
		put_sign(&pen, item);
	struct cell name = function_cell(item->name, item->kind, item->inlined);
	attr_t attributes = tint_attributes(session, item->is_heading ? TINT_STRONG : name.tint) |
			    (item_matches(session, item) ? A_UNDERLINE | A_BOLD : A_NORMAL);
	if (is_source) {
		pen_put(&pen, attributes, item->name);
	} else {
		pen_put_fitted(&pen, attributes, item->name,
			       MAX(COLS - pen.column - (int)name.mark.len, NUMBER_WIDTH));
		pen_put(&pen, A_DIM, name.mark);
	}
	pen_pad_to(&pen, A_NORMAL, pen.is_reversed ? COLS : 0);
}

static void draw_headings(const struct session *session, const struct list_layout *layout)
{
	static const char *const orders[] = {"self", "total", "calls", "name"};
	enum pane pane = session_place(session)->pane;
	struct pen pen = {.session = session, .row = HEADINGS_ROW, .column = 1};
	pen_put_right(&pen, TINT_STRONG, pane == PANE_CALLERS || pane == PANE_THREADS ? "" : "Self",
		      PERCENT_WIDTH);
	pen_put_right(&pen, TINT_STRONG, "Total", PERCENT_WIDTH);
	pen.column += layout->has_value ? NUMBER_WIDTH : 0;
	if (layout->has_calls)
		pen_put_right(&pen, TINT_STRONG, "Calls", NUMBER_WIDTH);
	pen.column += INDENT + (layout->aside_width ? layout->aside_width + INDENT : 0);
	SCOPED(strbuf_deinit) struct strbuf text = {0};
	if (pane == PANE_FUNCTIONS)
		strbuf_printf(&text, "Functions by %s", orders[session->order]);
	else
		strbuf_printf(&text, "%s", pane_names[pane]);
	if (session->symbol && session->symbol != NO_ID)
		strbuf_printf(&text, " of %.*s", STR_ARG(session->view->symbols.data[session->symbol].name));
	if (layout->hidden_levels)
		strbuf_printf(&text, ", from level %u", layout->hidden_levels);
	pen_put(&pen, A_BOLD, strbuf_str(&text));
}

void screen_draw_list(struct session *session)
{
	screen_scroll_to(session, session->cursor, session->items.len);
	struct list_layout layout = lay_out_list(session);
	draw_headings(session, &layout);
	size_t at = session_place(session)->top;
	for (int row = 0; row < session->rows && at < session->items.len; row++, at++)
		draw_item((struct pen){.session = session,
				       .row = FIRST_ITEM_ROW + row,
				       .is_reversed = at == session->cursor},
			  &layout, &session->items.data[at]);
}
