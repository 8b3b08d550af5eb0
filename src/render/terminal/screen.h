/* Drawing a session with curses. */
#pragma once

#include "render/report/sheet.h"
#include "render/terminal/session.h"

void screen_set_colours(void);
/* Takes the screen's size into the session. */
void screen_measure(struct session *session);
void screen_draw(struct session *session);

/* The rest is for the parts of the screen. */

enum { TITLE_ROW, TABS_ROW, HEADINGS_ROW, FIRST_ITEM_ROW };

extern const char *const pane_names[PANE_COUNT];

void screen_draw_list(struct session *session);
/* Each tint has the colour pair of its own number, and those of the flame graph's boxes follow. */
void screen_set_box_colours(void);
void screen_draw_flame(struct session *session);
/* Scrolls no more than it takes to show `position` of `count`; a long jump puts it in the middle. */
void screen_scroll_to(struct session *session, size_t position, size_t count);

attr_t tint_attributes(const struct session *session, enum tint tint);

/* One row of the screen, written from the left and cut off at the right. */
struct pen {
	const struct session *session;
	int row, column;
	bool is_reversed;
};

void pen_put(struct pen *pen, attr_t attributes, struct str text);
void pen_put_fitted(struct pen *pen, attr_t attributes, struct str name, int width);
/* At the right of `width` columns, after at least one space. */
void pen_put_right(struct pen *pen, enum tint tint, const char *text, int width);
void pen_pad_to(struct pen *pen, attr_t attributes, int column);
