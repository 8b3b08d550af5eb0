#include "analysis/view/filters/filters.h"

#include "base/map.h"
#include "base/pattern.h"
#include "profile/near_names.h"

/* Where the input does not name a process, its main thread does, or else its first. */
static void name_processes(struct view *view)
{
	const struct profile *profile = view->profile;
	SCOPED(map_deinit) struct map names = {0};
	vec_foreach (thread, &profile->threads) {
		uint32_t *name = map_slot(&names, (uint64_t)thread->pid);
		if (*name == NO_ID || thread->tid == thread->pid)
			*name = thread_process_name(thread);
	}
	view->process_name_of_thread = xcalloc(profile->threads.len, sizeof *view->process_name_of_thread);
	for (size_t i = 0; i < profile->threads.len; i++) {
		const struct thread *thread = &profile->threads.data[i];
		bool names_itself =
			thread->process_name || thread->pid == NO_PID || thread->tid == thread->pid;
		view->process_name_of_thread[i] =
			names_itself ? thread_process_name(thread) : map_get(&names, (uint64_t)thread->pid);
	}
}

enum naming { OF_THREAD, OF_PROCESS, OF_COMMAND };

static struct str name_of(const struct view *view, uint32_t thread, enum naming naming)
{
	const struct profile *profile = view->profile;
	return profile_str(profile, naming == OF_THREAD	   ? profile->threads.data[thread].name
				    : naming == OF_PROCESS ? view->process_name_of_thread[thread]
							   : view_command_of(view, thread));
}

static void note_no_match(struct view *view, const char *wanted, enum naming naming)
{
	static const char *const nouns[] = {"thread", "process", "command"};
	struct near_names near = {.wanted = str_from(wanted)};
	for (uint32_t i = 0; i < view->profile->threads.len; i++)
		near_names_offer(&near, name_of(view, i, naming));
	struct strbuf note = {0};
	strbuf_printf(&note, "--%s '%s' matches no %s", nouns[naming], wanted, nouns[naming]);
	near_names_add_question(&note, &near);
	if (!near.count)
		strbuf_printf(&note, "; 'cairn report --by %s' lists them", nouns[naming]);
	vec_push(&view->notes, strbuf_take(&note));
}

/* Marks the threads that one argument names: a thread or process by id if it is a number. A whole command
 * line matches itself, though with "g++" or a glob in it it need not as a pattern. */
static struct error *mark_named(struct view *view, const char *wanted, enum naming naming, bool *marks)
{
	const struct profile *profile = view->profile;
	int64_t id = 0;
	AUTO(pattern_destroy) struct pattern *pattern = NULL;
	if (naming == OF_COMMAND || !str_to_i64(str_from(wanted), &id))
		TRY(pattern_create(wanted, &pattern));
	bool found = false;
	for (uint32_t i = 0; i < profile->threads.len; i++) {
		const struct thread *thread = &profile->threads.data[i];
		struct str name = name_of(view, i, naming);
		if (pattern ? pattern_matches(pattern, name) || str_equal(name, str_from(wanted))
			    : id == (naming == OF_PROCESS ? thread->pid : thread->tid))
			found = marks[i] = true;
	}
	TRY(pattern_check(pattern));
	if (!found)
		note_no_match(view, wanted, naming);
	return NULL;
}

static struct error *keep_named(struct view *view, const name_vec *names, enum naming naming)
{
	size_t count = view->profile->threads.len;
	AUTO(free) bool *marks = xcalloc(count, sizeof *marks);
	vec_foreach (name, names)
		TRY(mark_named(view, *name, naming, marks));
	for (size_t i = 0; i < count && names->len; i++)
		view->keeps_thread[i] &= marks[i];
	return NULL;
}

struct error *filter_threads(struct view *view)
{
	size_t count = view->profile->threads.len;
	view->keeps_thread = memset(xmalloc(count), true, count);
	if (view->options.thread_mask)
		memcpy(view->keeps_thread, view->options.thread_mask, count);
	name_processes(view);
	TRY(keep_named(view, &view->options.threads, OF_THREAD));
	TRY(keep_named(view, &view->options.processes, OF_PROCESS));
	return keep_named(view, &view->options.commands, OF_COMMAND);
}
