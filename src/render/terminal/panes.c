#include <inttypes.h>

#include "render/terminal/session.h"

static struct str keep(struct session *session, const struct strbuf *text)
{
	return (struct str){arena_copy(&session->texts, strbuf_str(text)), text->len};
}

static struct item row_item(const struct cost_row *row, uint64_t key)
{
	return (struct item){.self = row->self,
			     .total = row->total,
			     .calls = row->calls,
			     .key = key,
			     .name = row->name,
			     .symbol = row->symbol ? row->symbol : NO_ID,
			     .kind = row->kind,
			     .inlined = row->inlined};
}

static void list_functions(struct session *session)
{
	SCOPED(strbuf_deinit) struct strbuf label = {0};
	vec_foreach (row, &session->table.rows) {
		struct item item = row_item(row, session->symbol_keys.data[row->symbol]);
		item.aside = str_from(profile_module_name(session->profile, row->module));
		if (row->thread != NO_ID) {
			label.len = 0;
			thread_add_label(&label, session->profile, row->thread, true);
			item.aside = keep(session, &label);
			item.key = hash_pair(item.key, thread_key(session->profile, row->thread));
		}
		vec_push(&session->items, item);
	}
}

/* The first item, whose key is 0, stands for all threads. */
static void list_threads(struct session *session)
{
	const struct view *all = session->all_threads;
	vec_push(&session->items, (struct item){.total = all->total,
						.calls = all->calls,
						.name = STR("All threads"),
						.symbol = NO_ID,
						.sign = session->some_threads ? 0 : '*'});
	vec_foreach (row, &session->table.rows) {
		struct item item = row_item(row, thread_key(session->profile, row->thread));
		item.self = 0;
		item.sign = map_get(&session->chosen_threads, item.key) == 1 ? '*' : 0;
		vec_push(&session->items, item);
	}
}

static void list_source(struct session *session)
{
	SCOPED(strbuf_deinit) struct strbuf aside = {0};
	vec_foreach (note, &session->annotation.notes.items)
		vec_push(&session->items, (struct item){.key = hash_bytes(*note),
							.name = *note,
							.symbol = NO_ID,
							.is_heading = true});
	uint64_t heading = 0;
	vec_foreach (entry, &session->annotation.entries) {
		aside.len = 0;
		if (entry->kind == ENTRY_HEADING)
			heading = hash_bytes(entry->text);
		else if (entry->kind == ENTRY_INSTRUCTION)
			strbuf_printf(&aside, "0x%" PRIx64, entry->address);
		else if (entry->line)
			strbuf_add_u64(&aside, entry->line);
		/* A gap, or a source line among instructions, can recur: what follows it tells them apart. */
		bool recurs =
			entry->kind == ENTRY_GAP || (entry->kind == ENTRY_SOURCE && session->shows_assembly);
		const struct annotation_entry *anchor =
			recurs && entry < &vec_last(&session->annotation.entries) ? entry + 1 : entry;
		uint64_t key =
			hash_pair(hash_pair(heading, id_pair(entry->kind, anchor->line)), anchor->address);
		vec_push(&session->items,
			 (struct item){.self = entry->self,
				       .total = entry->total,
				       .key = key,
				       .name = entry->kind == ENTRY_GAP ? STR("…") : entry->text,
				       .aside = keep(session, &aside),
				       .symbol = NO_ID,
				       .level = entry->kind == ENTRY_INSTRUCTION ? 2 : 0,
				       .kind = entry->kind == ENTRY_INSTRUCTION ? FRAME_KERNEL : FRAME_USER,
				       .is_heading = entry->kind == ENTRY_HEADING});
	}
}

/* The selected item if it is there; else the first, or in an annotation the costliest. */
static size_t find_cursor(const struct session *session)
{
	const struct place *place = session_place(session);
	size_t fallback = 0;
	for (size_t i = 0; i < session->items.len; i++) {
		const struct item *item = &session->items.data[i];
		if (place->selected && item->key == place->selected)
			return i;
		if (place->pane == PANE_SOURCE && item->total > session->items.data[fallback].total)
			fallback = i;
	}
	return fallback;
}

void pane_list_items(struct session *session)
{
	static void (*const listers[PANE_COUNT])(struct session *) = {
		[PANE_FUNCTIONS] = list_functions, [PANE_CALLEES] = tree_list_items,
		[PANE_CALLERS] = tree_list_items,  [PANE_FLAME] = flame_list_items,
		[PANE_SOURCE] = list_source,	   [PANE_THREADS] = list_threads};
	session->items.len = 0;
	if (session->symbol != NO_ID)
		listers[session_place(session)->pane](session);
	session->cursor = find_cursor(session);
}

static uint32_t find_symbol(const struct session *session, uint64_t key)
{
	for (uint32_t i = 1; key && i < session->symbol_keys.len; i++)
		if (session->symbol_keys.data[i] == key)
			return i;
	return key ? NO_ID : 0;
}

static void build_annotation(struct session *session)
{
	struct annotation_options options = session->options->annotation;
	options.symbol = session->symbol;
	annotation_init(&session->annotation, session->view, &options);
	if (session->shows_assembly) {
		AUTO(error_destroy) struct error *err = annotation_add_assembly(&session->annotation);
		if (!err)
			return;
		session_say(session, "%s", err->message);
		session->shows_assembly = false;
		session->annotation.entries.len = 0;
	}
	annotation_add_source(&session->annotation);
}

static void build_content(struct session *session, enum pane pane)
{
	bool per_thread = session->view_options.per_thread;
	if (pane == PANE_SOURCE) {
		build_annotation(session);
	} else if (pane == PANE_THREADS) {
		cost_table_init(&session->table, session->all_threads, BY_THREAD, false);
		cost_table_sort(&session->table, ORDER_TOTAL);
	} else if (pane == PANE_FUNCTIONS) {
		cost_table_init(&session->table, session->view, BY_FUNCTION, per_thread);
		cost_table_sort(&session->table, session->order);
	} else {
		session->tree = call_tree_create(
			session->view,
			(struct tree_options){.direction = pane == PANE_CALLERS ? TREE_CALLERS : TREE_CALLEES,
					      .threads = per_thread ? THREADS_APART : THREADS_MERGED,
					      .symbol = session->symbol});
	}
}

void pane_build(struct session *session)
{
	pane_clear(session);
	const struct place *place = session_place(session);
	bool is_general = place->pane == PANE_FUNCTIONS || place->pane == PANE_THREADS;
	session->symbol = is_general ? 0 : find_symbol(session, place->function);
	if (session->symbol != NO_ID)
		build_content(session, place->pane);
	pane_list_items(session);
}

void pane_clear(struct session *session)
{
	cost_table_deinit(&session->table);
	session->table = (struct cost_table){0};
	call_tree_destroy(TAKE(session->tree));
	vec_deinit(&session->node_keys);
	annotation_deinit(&session->annotation);
	session->annotation = (struct annotation){0};
	arena_deinit(&session->texts);
	session->texts = (struct arena){0};
	vec_deinit(&session->items);
}
