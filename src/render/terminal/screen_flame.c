#include "render/colour.h"
#include "render/quantity.h"
#include "render/terminal/screen.h"

/* A terminal with 256 colours has a cube of them, with six levels of red, green and blue. */
enum { CUBE_START = 16, CUBE_LEVELS = 6, CUBE_SIZE = 216, BASIC_COLOURS = 8 };

static bool has_cube(void)
{
	return COLORS >= 256 && COLOR_PAIRS >= TINT_COUNT + CUBE_SIZE;
}

void screen_set_box_colours(void)
{
	for (int i = 0; i < (has_cube() ? CUBE_SIZE : BASIC_COLOURS); i++)
		init_pair((short)(TINT_COUNT + i), COLOR_BLACK, (short)(has_cube() ? CUBE_START + i : i));
}

/* The cube's levels are 0, then from 95 to 255 in steps of 40. */
static unsigned cube_level(unsigned channel)
{
	return channel < 48 ? 0 : channel < 115 ? 1 : (channel - 35) / 40;
}

/* Dark text on the terminal's nearest colour. */
static attr_t box_pair(uint32_t colour)
{
	unsigned red = colour >> 16, green = colour >> 8 & 0xff, blue = colour & 0xff;
	if (has_cube())
		return COLOR_PAIR(TINT_COUNT +
				  (cube_level(red) * CUBE_LEVELS + cube_level(green)) * CUBE_LEVELS +
				  cube_level(blue));
	unsigned middle = (MAX(MAX(red, green), blue) + MIN(MIN(red, green), blue)) / 2;
	return COLOR_PAIR(TINT_COUNT + (red >= middle ? COLOR_RED : 0) + (green >= middle ? COLOR_GREEN : 0) +
			  (blue >= middle ? COLOR_BLUE : 0));
}

static attr_t box_attributes(const struct session *session, const struct item *box)
{
	if (box == session_item(session))
		return A_REVERSE | A_BOLD;
	if (!session->options->colour)
		return item_matches(session, box) ? A_UNDERLINE | A_BOLD : A_NORMAL;
	return box_pair(item_matches(session, box) ? MATCH_COLOUR
						   : frame_colour(box->name, box->kind, box->inlined));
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
