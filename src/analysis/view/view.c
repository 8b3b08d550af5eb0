#include "analysis/view/view.h"

const char *view_unit_noun(const struct view *view)
{
	return view->unit[0] && strcmp(view->unit, "count") != 0 && strcmp(view->unit, "events") != 0
		       ? view->unit
		       : view->metric_name;
}

void thread_add_label(struct strbuf *out, const struct profile *profile, uint32_t thread_id, bool with_ids)
{
	const struct thread *thread = &profile->threads.data[thread_id];
	strbuf_add(out, profile_str(profile, thread->name));
	if (!with_ids || (thread->pid == NO_PID && thread->tid == NO_PID))
		return;
	if (thread->name)
		strbuf_add_char(out, '-');
	strbuf_printf(out, "%s/", thread->pid == NO_PID ? "?" : cost_text(thread->pid, 0).digits);
	strbuf_printf(out, "%s", thread->tid == NO_PID ? "?" : cost_text(thread->tid, 0).digits);
}
