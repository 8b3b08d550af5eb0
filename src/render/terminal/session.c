#include "render/terminal/session.h"

void session_init(struct session *session, const struct terminal_options *options)
{
	*session = (struct session){
		.options = options, .profile = options->profile, .view_options = options->view};
	vec_push(&session->places, (struct place){.pane = PANE_FUNCTIONS});
}

static void clear_views(struct session *session)
{
	pane_clear(session);
	view_destroy(TAKE(session->some_threads));
	view_destroy(TAKE(session->all_threads));
	free(TAKE(session->thread_mask));
	vec_deinit(&session->symbol_keys);
}

void session_deinit(struct session *session)
{
	clear_views(session);
	profile_destroy(session->live_profile);
	strbuf_deinit(&session->metric);
	map_deinit(&session->chosen_threads);
	vec_foreach (place, &session->places)
		map_deinit(&place->opened);
	vec_deinit(&session->places);
	strbuf_deinit(&session->query);
	pattern_destroy(session->pattern);
	strbuf_deinit(&session->message);
}

uint64_t thread_key(const struct profile *profile, uint32_t id)
{
	const struct thread *thread = &profile->threads.data[id];
	return hash_pair(hash_bytes(profile_str(profile, thread->name)),
			 hash_pair((uint64_t)thread->pid, (uint64_t)thread->tid));
}

static struct error *view_chosen_threads(struct session *session)
{
	bool has_choice = false;
	vec_foreach (entry, &session->chosen_threads.entries)
		has_choice |= entry->value;
	if (!has_choice)
		return NULL;
	const struct profile *profile = session->profile;
	session->thread_mask = xcalloc(profile->threads.len, sizeof *session->thread_mask);
	for (uint32_t i = 0; i < profile->threads.len; i++)
		session->thread_mask[i] = map_get(&session->chosen_threads, thread_key(profile, i)) == 1;
	struct view_options options = session->view_options;
	options.thread_mask = session->thread_mask;
	return view_create(profile, &options, &session->some_threads);
}

struct error *session_make_views(struct session *session)
{
	session->needs_views = false;
	clear_views(session);
	struct view *all_threads;
	TRY(view_create(session->profile, &session->view_options, &all_threads));
	session->all_threads = all_threads;
	TRY(view_chosen_threads(session));
	session->view = session->some_threads ? session->some_threads : session->all_threads;
	vec_foreach (symbol, &session->view->symbols) {
		struct str module =
			profile_str(session->profile, session->profile->modules.data[symbol->module].path);
		vec_push(&session->symbol_keys, hash_pair(hash_bytes(symbol->name), hash_bytes(module)));
	}
	pane_build(session);
	return NULL;
}

struct error *session_refresh(struct session *session)
{
	struct profile *fresh = NULL;
	TRY(session->options->live.next(session->options->live.context, &fresh));
	if (!fresh)
		return NULL;
	clear_views(session);
	profile_destroy(session->live_profile);
	session->profile = session->live_profile = fresh;
	return session_make_views(session);
}

void session_go_to(struct session *session, struct place place)
{
	/* So that going back finds the same item, even if it has moved by then. */
	session_select(session, session->cursor);
	vec_push(&session->places, place);
	pane_build(session);
}

void session_go_back(struct session *session)
{
	if (session->places.len == 1)
		return;
	map_deinit(&session_place(session)->opened);
	session->places.len--;
	pane_build(session);
}

void session_select(struct session *session, size_t item)
{
	if (item >= session->items.len)
		return;
	session->cursor = item;
	session_place(session)->selected = session->items.data[item].key;
}

void session_say(struct session *session, const char *format, ...)
{
	session->message.len = 0;
	va_list args;
	va_start(args, format);
	strbuf_vprintf(&session->message, format, args);
	va_end(args);
}
