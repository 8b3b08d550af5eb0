/*
 * The browser's state. What the user has chosen is held as keys, which are hashes of names and of paths of
 * names, so it outlives the ids of any one profile. All else is rebuilt from those choices.
 */
#pragma once

#include <curses.h>

#include "analysis/trees/call_tree.h"
#include "base/pattern.h"
#include "render/terminal/options.h"

/* In the order of their tabs. */
enum pane { PANE_FUNCTIONS, PANE_CALLEES, PANE_CALLERS, PANE_FLAME, PANE_SOURCE, PANE_THREADS, PANE_COUNT };

/* Where the user is. Going back returns to an earlier place as it was left. */
struct place {
	enum pane pane;
	uint64_t function; /* what the pane is about; 0 for the whole profile */
	uint64_t selected; /* 0 until the user moves */
	uint64_t zoom;	   /* the flame graph's widest node; 0 for the root */
	size_t top;	   /* the first item, or the flame graph's first level, on the screen */
	struct map opened; /* by node: 1 or 0, where the user has opened or closed it */
};

/* A row of a list, or a box of the flame graph. */
struct item {
	cost_t self, total;
	uint64_t calls;
	uint64_t key;
	struct str name, aside; /* the aside is a module, a thread, a line number or an address */
	uint32_t symbol;	/* NO_ID unless it is a function */
	uint32_t node;		/* in a tree or the flame graph */
	uint32_t level;
	int left, width; /* of a box */
	char sign;	 /* '+' closed, '-' open, '*' a chosen thread, or 0 */
	uint8_t kind;	 /* enum frame_kind */
	bool inlined, is_heading;
	bool continues; /* an unbranched chain, at the level of its parent */
};

struct session {
	const struct terminal_options *options;
	const struct profile *profile;
	struct profile *live_profile;

	struct view_options view_options;
	struct strbuf metric;	   /* its name, once the user has chosen one */
	struct map chosen_threads; /* by key: 1 if chosen. With none, all are shown */
	enum row_order order;
	VEC(struct place) places; /* the last is the present one */
	struct strbuf query;
	struct pattern *pattern;
	int help_start,
		help_next; /* the first lines of the page of help that is shown, and of the next or 0 */
	bool is_typing, shows_help, shows_assembly, is_paused, has_quit;
	bool needs_views; /* a choice has changed, and session_make_views() is due */
	struct strbuf message;
	int columns, rows; /* the room for items */

	struct view *all_threads, *some_threads;
	const struct view *view; /* one of them */
	bool *thread_mask;
	u64_vec symbol_keys;

	uint32_t symbol; /* the place's function; 0 if it has none, NO_ID if the view lacks it */
	struct cost_table table;
	struct call_tree *tree;
	u64_vec node_keys;
	struct annotation annotation;
	struct arena texts;
	VEC(struct item) items;
	size_t cursor;
};

static inline struct place *session_place(const struct session *session)
{
	return &vec_last(&session->places);
}

/* NULL if the pane is empty. */
static inline const struct item *session_item(const struct session *session)
{
	return session->items.len ? &session->items.data[session->cursor] : NULL;
}

/* session.c */
void session_init(struct session *session, const struct terminal_options *options);
void session_deinit(struct session *session);
/* After a change of the profile or of the view's options. */
struct error *session_make_views(struct session *session);
/* Takes the live source's next profile, if it has one. */
struct error *session_refresh(struct session *session);
void session_go_to(struct session *session, struct place place);
void session_go_back(struct session *session);
void session_select(struct session *session, size_t item);
PRINTF_LIKE(2) void session_say(struct session *session, const char *format, ...);
uint64_t thread_key(const struct profile *profile, uint32_t id);

/* panes.c */
/* Computes what the present place shows. */
void pane_build(struct session *session);
void pane_clear(struct session *session);
/* Lists the items anew from that, after a node was opened or the screen resized. */
void pane_list_items(struct session *session);

/* trees.c */
uint64_t tree_node_key(struct session *session, uint32_t wanted);
/* So that the first is popped first. */
void tree_push_children(const struct call_tree *tree, uint32_t node, id_vec *pending);
void tree_list_items(struct session *session);
void flame_list_items(struct session *session);

/* search.c */
bool item_matches(const struct session *session, const struct item *item);
/* Moves to the next match in a `direction` of 1 or -1, opening the tree down to it. */
void search_step(struct session *session, int direction);
/* Takes a key while the user types the pattern. */
void search_type(struct session *session, int key);

/* keys.c */
#define CONTROL(letter) ((letter)&0x1f)
enum { ESCAPE = 0x1b, DELETE = 0x7f };

struct key_binding {
	const char *label, *help; /* for the help screen; NULL for a key that an earlier row describes */
	void (*act)(struct session *session, int argument);
	int argument;
	int keys[3]; /* as getch() gives them */
};
/* Ends with a row that has no action. */
extern const struct key_binding key_bindings[];
void session_press(struct session *session, int key);
