#include <signal.h>
#include <sys/param.h>

#include "render/terminal/session.h"

static enum pane present_pane(const struct session *session)
{
	return session_place(session)->pane;
}

/* The key of the function under the cursor, or else of the one that the pane is about. */
static uint64_t function_at_hand(const struct session *session)
{
	const struct item *item = session_item(session);
	return item && item->symbol != NO_ID ? session->symbol_keys.data[item->symbol]
					     : session_place(session)->function;
}

static void select_node(struct session *session, uint32_t node)
{
	for (size_t i = 0; i < session->items.len; i++)
		if (session->items.data[i].node == node)
			session_select(session, i);
}

static void move_by(struct session *session, ptrdiff_t count)
{
	ptrdiff_t last = (ptrdiff_t)session->items.len - 1;
	if (present_pane(session) != PANE_FLAME) {
		session_select(session, (size_t)MAX(MIN((ptrdiff_t)session->cursor + count, last), 0));
		return;
	}
	/* Up and down the column in which the box starts: to its callers, or to its widest callees. */
	const struct item from = *session_item(session);
	ptrdiff_t level = MAX((ptrdiff_t)from.level + count, 0);
	for (ptrdiff_t i = 0; i <= last && session->items.data[i].level <= level; i++) {
		const struct item *box = &session->items.data[i];
		if (box->left <= from.left && from.left < box->left + box->width)
			session_select(session, (size_t)i);
	}
}

static void move_lines(struct session *session, int count)
{
	if (session->items.len)
		move_by(session, count);
}

static void move_pages(struct session *session, int count)
{
	move_lines(session, count * session->rows);
}

static void set_open(struct session *session, bool open)
{
	session_select(session, session->cursor);
	*map_slot(&session_place(session)->opened, session_item(session)->key) = open;
	pane_list_items(session);
}

static void move_sideways(struct session *session, int direction)
{
	const struct item *item = session_item(session);
	if (!item || !session->tree)
		return;
	size_t neighbour = session->cursor + (size_t)(ptrdiff_t)direction;
	if (present_pane(session) == PANE_FLAME) {
		if (neighbour < session->items.len && session->items.data[neighbour].level == item->level)
			session_select(session, neighbour);
	} else if (item->sign == (direction > 0 ? '+' : '-')) {
		set_open(session, direction > 0);
	} else if (direction < 0) {
		select_node(session, session->tree->nodes.data[item->node].parent);
	} else if (item->sign) {
		session_select(session, neighbour);
	}
}

static void toggle_thread(struct session *session)
{
	const struct item *item = session_item(session);
	session_select(session, session->cursor);
	if (item->key)
		*map_slot(&session->chosen_threads, item->key) = !item->sign;
	else
		vec_foreach (entry, &session->chosen_threads.entries)
			entry->value = 0;
	session->needs_views = true;
}

static void toggle(struct session *session, int unused)
{
	(void)unused;
	if (present_pane(session) == PANE_THREADS)
		toggle_thread(session);
	else if (session->items.len && session_item(session)->sign)
		set_open(session, session_item(session)->sign == '+');
}

static void show_function(struct session *session, int pane)
{
	uint64_t function = function_at_hand(session);
	const struct place *place = session_place(session);
	if (function && (place->pane != (enum pane)pane || place->function != function))
		session_go_to(session, (struct place){.pane = pane, .function = function});
}

static void choose_thread(struct session *session)
{
	uint64_t key = session_item(session)->key;
	if (key)
		map_slot(&session->chosen_threads, key);
	vec_foreach (entry, &session->chosen_threads.entries)
		entry->value = entry->key == key;
	session_go_back(session);
	session->needs_views = true;
}

static void drill_down(struct session *session, int unused)
{
	(void)unused;
	const struct place *place = session_place(session);
	if (place->pane == PANE_THREADS)
		choose_thread(session);
	else if (place->pane == PANE_FLAME && session->cursor)
		session_go_to(session, (struct place){.pane = PANE_FLAME,
						      .function = place->function,
						      .zoom = session_item(session)->key});
	else if (place->pane != PANE_FLAME && place->pane != PANE_SOURCE)
		show_function(session, place->pane == PANE_CALLERS ? PANE_CALLERS : PANE_CALLEES);
}

/* Keeps the function that the place is about. The source needs one, and takes that under the cursor. */
static void show_pane(struct session *session, int pane)
{
	if (pane == PANE_SOURCE)
		show_function(session, pane);
	else if ((enum pane)pane != present_pane(session))
		session_go_to(session,
			      (struct place){.pane = pane,
					     .function = pane == PANE_FUNCTIONS
								 ? 0
								 : session_place(session)->function});
}

static void cycle_pane(struct session *session, int step)
{
	int pane = ((int)present_pane(session) + PANE_COUNT + step) % PANE_COUNT;
	show_pane(session, pane == PANE_SOURCE && !function_at_hand(session) ? pane + step : pane);
}

static void cycle_order(struct session *session)
{
	session->order = (session->order + 1) % (ORDER_ALPHABET + 1);
	if (session->order == ORDER_CALLS && !view_has_calls(session->view))
		session->order++;
	if (present_pane(session) == PANE_FUNCTIONS) {
		session_place(session)->selected = 0;
		pane_build(session);
	}
}

static void cycle_metric(struct session *session)
{
	const struct profile *profile = session->profile;
	if (profile->metrics.len < 2) {
		session_say(session, "This profile has no other metric");
		return;
	}
	const struct metric *next =
		&profile->metrics.data[(session->view->metric + 1) % profile->metrics.len];
	if ((next->kind == METRIC_TRACED) != session->view->is_trace)
		session->view_options.weighting = WEIGHT_VALUE;
	session->metric.len = 0;
	strbuf_add(&session->metric, profile_str(profile, next->name));
	session->view_options.metric = strbuf_cstr(&session->metric);
	session->needs_views = true;
}

static void toggle_assembly(struct session *session)
{
	session->shows_assembly = !session->shows_assembly || present_pane(session) != PANE_SOURCE;
	if (present_pane(session) == PANE_SOURCE)
		pane_build(session);
	else
		show_function(session, PANE_SOURCE);
}

enum switch_name { ORDER, METRIC, INLINING, PER_THREAD, ASSEMBLY, PAUSE, SEARCH, HELP, BACK, SUSPEND, QUIT };

static void operate(struct session *session, int name)
{
	switch ((enum switch_name)name) {
	case ORDER:
		cycle_order(session);
		break;
	case METRIC:
		cycle_metric(session);
		break;
	case INLINING:
		session->view_options.no_inline ^= true;
		session->needs_views = true;
		break;
	case PER_THREAD:
		session->view_options.per_thread ^= true;
		session->needs_views = true;
		break;
	case ASSEMBLY:
		toggle_assembly(session);
		break;
	case PAUSE:
		session->is_paused ^= true;
		break;
	case SEARCH:
		session->query.len = 0;
		session->is_typing = true;
		break;
	case HELP:
		session->shows_help = true;
		break;
	case BACK:
		session_go_back(session);
		break;
	case SUSPEND:
		raise(SIGTSTP);
		break;
	case QUIT:
		session->has_quit = true;
		break;
	}
}

const struct key_binding key_bindings[] = {
	{"Up Down", "move; also k j, PgUp PgDn, Home End", move_lines, -1, {KEY_UP, 'k'}},
	{NULL, NULL, move_lines, 1, {KEY_DOWN, 'j'}},
	{NULL, NULL, move_pages, -1, {KEY_PPAGE}},
	{NULL, NULL, move_pages, 1, {KEY_NPAGE}},
	{NULL, NULL, move_lines, -INT32_MAX, {KEY_HOME, 'g'}},
	{NULL, NULL, move_lines, INT32_MAX, {KEY_END, 'G'}},
	{"Left Right",
	 "close or open a branch, or move in the flame graph; also h l",
	 move_sideways,
	 -1,
	 {KEY_LEFT, 'h'}},
	{NULL, NULL, move_sideways, 1, {KEY_RIGHT, 'l'}},
	{"Space", "open or close a branch; add or remove a thread", toggle, 0, {' '}},
	{"Enter",
	 "drill down into a function; zoom to a box; choose a thread",
	 drill_down,
	 0,
	 {'\n', '\r', KEY_ENTER}},
	{"Esc", "go back; also Backspace", operate, BACK, {ESCAPE, KEY_BACKSPACE, DELETE}},
	{NULL, NULL, operate, BACK, {'\b'}},
	{"1-6 Tab",
	 "functions, callees, callers, flame graph, source, threads",
	 show_pane,
	 PANE_FUNCTIONS,
	 {'1'}},
	{NULL, NULL, show_pane, PANE_CALLEES, {'2'}},
	{NULL, NULL, show_pane, PANE_CALLERS, {'3'}},
	{NULL, NULL, show_pane, PANE_FLAME, {'4', 'f'}},
	{NULL, NULL, cycle_pane, 1, {'\t'}},
	{NULL, NULL, cycle_pane, -1, {KEY_BTAB}},
	{"c", "callers of the selected function", show_function, PANE_CALLERS, {'c'}},
	{"s", "its source", show_function, PANE_SOURCE, {'s', '5'}},
	{"a", "its assembly, on or off", operate, ASSEMBLY, {'a'}},
	{"t", "choose threads", show_pane, PANE_THREADS, {'t', '6'}},
	{"T", "keep threads apart, on or off", operate, PER_THREAD, {'T'}},
	{"/", "search, by a regular expression that ignores case", operate, SEARCH, {'/'}},
	{"n N", "next and previous match", search_step, 1, {'n'}},
	{NULL, NULL, search_step, -1, {'N'}},
	{"o", "order the functions by self, total, calls or name", operate, ORDER, {'o'}},
	{"m", "next metric", operate, METRIC, {'m'}},
	{"i", "inlined frames, on or off", operate, INLINING, {'i'}},
	{"p", "pause or resume a live view", operate, PAUSE, {'p'}},
	{"?", "this help", operate, HELP, {'?', KEY_F(1)}},
	{"q", "quit", operate, QUIT, {'q', CONTROL('c')}},
	{NULL, NULL, operate, SUSPEND, {CONTROL('z')}},
	{0},
};

void session_press(struct session *session, int key)
{
	session->message.len = 0;
	if (session->is_typing) {
		search_type(session, key);
		return;
	}
	if (session->shows_help) {
		session->help_start = key == ESCAPE || key == 'q' ? 0 : session->help_next;
		session->shows_help = session->help_start;
		return;
	}
	for (const struct key_binding *binding = key_bindings; binding->act && key; binding++)
		for (size_t i = 0; i < ARRAY_LEN(binding->keys); i++)
			if (binding->keys[i] == key)
				binding->act(session, binding->argument);
}
