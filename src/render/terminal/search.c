#include "render/search.h"
#include "render/terminal/session.h"

bool item_matches(const struct session *session, const struct item *item)
{
	return session->pattern && pattern_matches(session->pattern, item->name);
}

/* The nodes that exist, in the order in which a fully opened tree would list them. */
static void list_nodes(const struct call_tree *tree, id_vec *order)
{
	AUTO_VEC id_vec pending = {0};
	vec_push(&pending, ROOT_NODE);
	while (pending.len) {
		uint32_t node = vec_pop(&pending);
		vec_push(order, node);
		tree_push_children(tree, node, &pending);
	}
}

static void reveal(struct session *session, uint32_t node)
{
	struct place *place = session_place(session);
	const struct call_node *nodes = session->tree->nodes.data;
	for (uint32_t outer = nodes[node].parent; outer != NO_ID; outer = nodes[outer].parent)
		*map_slot(&place->opened, tree_node_key(session, outer)) = 1;
	place->selected = tree_node_key(session, node);
	place->zoom = 0;
	pane_list_items(session);
	/* In the flame graph it may be too narrow to have a box. */
	if (session_item(session)->key != place->selected) {
		place->zoom = place->selected;
		pane_list_items(session);
	}
}

/* The position so many steps on from `from`, going round. */
static size_t step_round(size_t from, size_t steps, int direction, size_t count)
{
	return (from + (direction > 0 ? steps : count - steps)) % count;
}

static bool search_tree(struct session *session, int direction)
{
	AUTO_VEC id_vec order = {0};
	list_nodes(session->tree, &order);
	size_t from = 0;
	while (from < order.len && order.data[from] != session_item(session)->node)
		from++;
	for (size_t steps = 1; steps <= order.len; steps++) {
		uint32_t node = order.data[step_round(from, steps, direction, order.len)];
		if (node != ROOT_NODE &&
		    pattern_matches(session->pattern, call_tree_name(session->tree, node))) {
			reveal(session, node);
			return true;
		}
	}
	return false;
}

static bool search_items(struct session *session, int direction)
{
	for (size_t steps = 1; steps <= session->items.len; steps++) {
		size_t at = step_round(session->cursor, steps, direction, session->items.len);
		if (item_matches(session, &session->items.data[at])) {
			session_select(session, at);
			return true;
		}
	}
	return false;
}

void search_step(struct session *session, int direction)
{
	if (!session->pattern || !session->items.len)
		return;
	bool found = session->tree ? search_tree(session, direction) : search_items(session, direction);
	AUTO(error_destroy) struct error *err = pattern_check(session->pattern);
	if (err)
		session_say(session, "'%s' is too costly to match", strbuf_cstr(&session->query));
	else if (!found)
		session_say(session, "Nothing here matches '%s'", strbuf_cstr(&session->query));
}

static void start_search(struct session *session)
{
	pattern_destroy(TAKE(session->pattern));
	if (!session->query.len)
		return;
	session->pattern = search_pattern_create(strbuf_cstr(&session->query));
	if (session->items.len && !item_matches(session, session_item(session)))
		search_step(session, 1);
}

void search_type(struct session *session, int key)
{
	struct strbuf *query = &session->query;
	if (key == ESCAPE || key == CONTROL('c'))
		query->len = 0;
	if (key == '\n' || key == '\r' || key == KEY_ENTER || key == ESCAPE || key == CONTROL('c')) {
		session->is_typing = false;
		start_search(session);
	} else if (key == KEY_BACKSPACE || key == DELETE || key == '\b') {
		/* A character's later bytes are 10xxxxxx. */
		while (query->len && (vec_pop(query) & 0xc0) == 0x80)
			continue;
	} else if (key >= ' ' && key <= UINT8_MAX) {
		strbuf_add_char(query, (char)key);
	}
}
