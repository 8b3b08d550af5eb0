#include "render/terminal/screen.h"

#include <sys/param.h>

#include "base/text.h"
#include "render/report/header.h"

enum { KEY_LABEL_WIDTH = 12 };

const char *const pane_names[PANE_COUNT] = {"Functions", "Callees", "Callers", "Flame", "Source", "Threads"};

void screen_set_colours(void)
{
	start_color();
	use_default_colors();
	init_pair(TINT_HOT, COLOR_RED, -1);
	init_pair(TINT_WARM, COLOR_YELLOW, -1);
	init_pair(TINT_KERNEL, COLOR_CYAN, -1);
	screen_set_box_colours();
}

void screen_measure(struct session *session)
{
	session->columns = COLS;
	session->rows = MAX(LINES - FIRST_ITEM_ROW - 1, 1);
}

void screen_scroll_to(struct session *session, size_t position, size_t count)
{
	size_t *top = &session_place(session)->top, rows = (size_t)session->rows;
	if (position + 1 < *top || position > *top + rows)
		*top = position - MIN(position, rows / 2);
	*top = MIN(MIN(*top, position), count - MIN(count, rows));
	*top = MAX(*top + rows, position + 1) - rows;
}

/* Removes and gives the words that fit. */
static struct str next_help_line(struct str *text, size_t width)
{
	struct str line = str_head(*text, width);
	const char *blank = line.len < text->len ? str_find_last_char(str_head(*text, width + 1), ' ') : NULL;
	if (blank)
		line = str_between(line.ptr, blank);
	*text = str_trim(str_skip(*text, line.len));
	return line;
}

/* Wraps the help to the screen's width, and draws the page of it that starts at the session's line. */
static void draw_help(struct session *session)
{
	int line = 0, rows = MAX(LINES - 1 - HEADINGS_ROW, 1);
	size_t width = (size_t)MAX(COLS - KEY_LABEL_WIDTH - 2, 1);
	for (const struct key_binding *binding = key_bindings; binding->act; binding++) {
		const char *label = binding->label;
		for (struct str rest = str_from(binding->help); rest.len; line++, label = "") {
			struct str text = next_help_line(&rest, width);
			if (line < session->help_start || line >= session->help_start + rows)
				continue;
			struct pen pen = {.session = session,
					  .row = HEADINGS_ROW + line - session->help_start};
			pen_put_right(&pen, TINT_STRONG, label, KEY_LABEL_WIDTH);
			pen.column += 2;
			pen_put(&pen, A_NORMAL, text);
		}
	}
	session->help_next = session->help_start + rows < line ? session->help_start + rows : 0;
}

static const char *live_state(const struct session *session)
{
	const struct live_source *live = &session->options->live;
	if (!session->live_profile)
		return "";
	if (session->is_paused)
		return " (paused)";
	return live->has_ended(live->context) ? " (ended)" : " (live)";
}

static void draw_title(const struct session *session)
{
	SCOPED(strbuf_deinit) struct strbuf text = {0}, filters = {0};
	text_add_printable(&text, str_basename(str_from(session->options->title)));
	strbuf_printf(&text, "%s: ", live_state(session));
	header_add_totals(&text, session->view);
	if (session->some_threads)
		strbuf_printf(&text, "; chosen threads, %.2f%% of all",
			      cost_percent(session->view->total, session->all_threads->total));
	header_add_filters(&filters, session->view, " ");
	strbuf_printf(&text, "%s%s", filters.len ? "; " : "", strbuf_cstr(&filters));
	struct pen pen = {.session = session, .row = TITLE_ROW};
	pen_put(&pen, A_BOLD, strbuf_str(&text));
	text.len = 0;
	header_add_cautions(&text, session->view);
	pen_put(&pen, tint_attributes(session, TINT_WARM), strbuf_str(&text));
}

static void draw_tabs(const struct session *session)
{
	struct pen pen = {.session = session, .row = TABS_ROW};
	for (enum pane pane = 0; pane < PANE_COUNT; pane++) {
		bool is_present = pane == session_place(session)->pane;
		AUTO(free)
		char *tab = xasprintf(is_present ? "[%d %s]" : " %d %s ", pane + 1, pane_names[pane]);
		pen_put(&pen, is_present ? A_REVERSE : A_NORMAL, str_from(tab));
	}
}

static void draw_status(const struct session *session)
{
	struct pen pen = {.session = session, .row = LINES - 1};
	SCOPED(strbuf_deinit) struct strbuf text = {0};
	struct str message = strbuf_str(session->is_typing ? &session->query : &session->message);
	text_add_printable(&text, str_split(&message, '\n'));
	struct str hints = STR("Enter drill down  Esc back  c callers  s source  / search  ? help  q quit");
	if (session->is_typing)
		pen_put(&pen, A_BOLD, STR("Search: "));
	if (session->is_typing || text.len)
		pen_put(&pen, A_BOLD, strbuf_str(&text));
	else if (session->shows_help)
		pen_put(&pen, A_DIM,
			session->help_next ? STR("Any key shows more; Esc closes")
					   : STR("Any key closes the help"));
	else
		pen_put(&pen, A_DIM, (size_t)COLS >= hints.len ? hints : STR("? help  q quit"));
}

void screen_draw(struct session *session)
{
	erase();
	draw_title(session);
	draw_tabs(session);
	if (session->shows_help)
		draw_help(session);
	else if (!session->items.len)
		pen_put(&(struct pen){.session = session, .row = FIRST_ITEM_ROW}, A_NORMAL,
			STR("Nothing to show here."));
	else if (session_place(session)->pane == PANE_FLAME)
		screen_draw_flame(session);
	else
		screen_draw_list(session);
	draw_status(session);
	refresh();
}
