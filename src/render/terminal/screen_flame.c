#include "render/quantity.h"
#include "render/terminal/screen.h"

static attr_t box_attributes(const struct session *session, const struct item *box)
{
	if (box == session_item(session))
		return A_REVERSE | A_BOLD;
	if (!session->options->colour)
		return item_matches(session, box) ? A_UNDERLINE | A_BOLD : A_NORMAL;
	if (item_matches(session, box))
		return COLOR_PAIR(PAIR_MATCHING_BOX);
	if (box->kind == FRAME_KERNEL || box->inlined)
		return COLOR_PAIR(box->inlined ? PAIR_INLINED_BOX : PAIR_KERNEL_BOX);
	return COLOR_PAIR(PAIR_WARM_BOX + hash_bytes(box->name) % WARM_BOX_PAIRS);
}

void screen_draw_flame(struct session *session)
{
	const struct item *selected = session_item(session);
	screen_scroll_to(session, selected->level, vec_last(&session->items).level + (size_t)1);
	size_t top = session_place(session)->top;
	vec_foreach (box, &session->items) {
		if (box->level < top || box->level >= top + (size_t)session->rows)
			continue;
		struct pen pen = {.session = session,
				  .row = FIRST_ITEM_ROW + (int)(box->level - top),
				  .column = box->left};
		attr_t attributes = box_attributes(session, box);
		pen_put(&pen, attributes, STR("▏"));
		pen_put_fitted(&pen, attributes, box->name, box->width > 2 ? box->width - 1 : 0);
		pen_pad_to(&pen, attributes, box->left + box->width);
	}
	AUTO(free)
	char *figures = xasprintf("Self %.2f%%  Total %.2f%% (%s)  ",
				  cost_percent(selected->self, session->view->total),
				  cost_percent(selected->total, session->view->total),
				  quantity_text(session->view, selected->total).digits);
	struct pen pen = {.session = session, .row = HEADINGS_ROW};
	struct str mark = function_cell(selected->name, selected->kind, selected->inlined).mark;
	pen_put(&pen, A_NORMAL, str_from(figures));
	pen_put_fitted(&pen, A_BOLD, selected->name, COLS - pen.column - (int)mark.len);
	pen_put(&pen, A_DIM, mark);
}
