#include "analysis/view/filters.h"

#include "analysis/view/near_names.h"
#include "base/map.h"
#include "base/pattern.h"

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

static struct str name_of(const struct view *view, size_t thread, bool by_process)
{
	return profile_str(view->profile, by_process ? view->process_name_of_thread[thread]
						     : view->profile->threads.data[thread].name);
}

static void note_no_match(struct view *view, const char *wanted, bool by_process)
{
	struct near_names near = {.wanted = str_from(wanted)};
	for (size_t i = 0; i < view->profile->threads.len; i++)
		near_names_offer(&near, name_of(view, i, by_process));
	const char *noun = by_process ? "process" : "thread";
	struct strbuf note = {0};
	strbuf_printf(&note, "--%s '%s' matches no %s", noun, wanted, noun);
	near_names_add_question(&note, &near);
	if (!near.count)
		strbuf_printf(&note, "; 'cairn report --by %s' lists them", noun);
	vec_push(&view->notes, strbuf_take(&note));
}

/* Marks the threads that one --thread or --process argument names: by id if it is a number. */
static struct error *mark_named(struct view *view, const char *wanted, bool by_process, bool *marks)
{
	const struct profile *profile = view->profile;
	int64_t id;
	AUTO(pattern_destroy) struct pattern *pattern = NULL;
	if (!str_to_i64(str_from(wanted), &id))
		TRY(pattern_create(wanted, &pattern));
	bool found = false;
	for (size_t i = 0; i < profile->threads.len; i++) {
		const struct thread *thread = &profile->threads.data[i];
		if (pattern ? pattern_matches(pattern, name_of(view, i, by_process))
			    : id == (by_process ? thread->pid : thread->tid))
			found = marks[i] = true;
	}
	TRY(pattern_check(pattern));
	if (!found)
		note_no_match(view, wanted, by_process);
	return NULL;
}

static struct error *keep_named(struct view *view, const name_vec *names, bool by_process)
{
	size_t count = view->profile->threads.len;
	AUTO(free) bool *marks = xcalloc(count, sizeof *marks);
	vec_foreach (name, names)
		TRY(mark_named(view, *name, by_process, marks));
	for (size_t i = 0; i < count && names->len; i++)
		view->keeps_thread[i] &= marks[i];
	return NULL;
}

/* "1.5", "200ms" or "10%" as a moment of the span; an empty text leaves `moment` alone. */
static bool parse_moment(struct str text, int64_t first, int64_t last, int64_t *moment)
{
	static const struct {
		const char *suffix;
		unsigned decimals;
	} units[] = {{"ns", 0}, {"us", 3}, {"ms", 6}, {"s", 9}, {"%", 7}, {"", 9}};
	if (!text.len)
		return true;
	size_t unit = 0;
	while (!str_strip_suffix(&text, str_from(units[unit].suffix)))
		unit++;
	int64_t value;
	if (!str_to_fixed(text, units[unit].decimals, &value) || value < 0)
		return false;
	cost_t offset = units[unit].suffix[0] == '%' ? (cost_t)(last - first) * value / 1000000000 : value;
	return !__builtin_add_overflow(first, offset, moment);
}

static struct error *select_time(struct view *view)
{
	view->from = INT64_MIN;
	view->to = INT64_MAX;
	if (!view->options.time)
		return NULL;
	int64_t first, last;
	bool timed = profile_time_span(view->profile, &first, &last);
	struct str range = str_from(view->options.time);
	const char *dots = str_find(range, STR(".."));
	view->from = NO_TIME + 1;
	if (!dots || !parse_moment(str_between(range.ptr, dots), first, last, &view->from) ||
	    !parse_moment(str_between(dots + 2, str_end(range)), first, last, &view->to) ||
	    view->from > view->to)
		return error_usage("--time '%s' is not a range such as 1.5..3, 200ms.. or ..50%%", range.ptr);
	view->metric_has_waits = profile_find_waits(view->profile);
	return timed ? NULL : error_new("--time cannot be used: this profile has no times");
}

struct error *filter_threads_and_time(struct view *view)
{
	size_t count = view->profile->threads.len;
	view->keeps_thread = memset(xmalloc(count), true, count);
	if (view->options.thread_mask)
		memcpy(view->keeps_thread, view->options.thread_mask, count);
	name_processes(view);
	TRY(keep_named(view, &view->options.threads, false));
	TRY(keep_named(view, &view->options.processes, true));
	return select_time(view);
}
