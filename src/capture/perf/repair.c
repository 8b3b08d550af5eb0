#include "capture/perf/repair.h"

#include <sys/param.h>

#include "base/clock.h"
#include "capture/host/process_stat.h"
#include "capture/host/system.h"
#include "capture/perf/totals.h"
#include "capture/target/running.h"

enum { REST_PER_LOOK = 20 }; /* so that looking takes a twentieth of the time at most */

void repair_init(struct repair *repair, struct perf_handler *handler)
{
	const struct target *target = handler->recording->target;
	bool has_all_children = target->kind == TARGET_COMMAND || target->with_children;
	*repair = (struct repair){.handler = handler,
				  .children_since = has_all_children ? 0 : clock_ns(CLOCK_BOOTTIME)};
}

void repair_deinit(struct repair *repair)
{
	vec_deinit(&repair->gone);
}

void repair_note_loss(struct repair *repair)
{
	if (!repair->loss)
		repair->loss = recording_now(repair->handler->recording);
}

/* Parents come before their children. */
static void find_members(struct repair *repair, id_vec *pids)
{
	struct recording *recording = repair->handler->recording;
	threads_add_processes(&recording->threads, pids);
	size_t known = pids->len;
	add_descendants(pids);
	for (size_t i = known; i < pids->len; i++) {
		int32_t pid = (int32_t)pids->data[i];
		struct process_stat stat;
		if (process_stat_read(pid, &stat) && stat.start_ns >= repair->children_since &&
		    recording_wants(recording, stat.parent)) {
			perf_handler_add_member(repair->handler, pid);
			bystanders_set(&repair->handler->bystanders, pid, false);
		}
	}
}

static bool is_gone(const struct live_thread *thread)
{
	AUTO(free) char *path = xasprintf("/proc/%d/task/%d", thread->pid, thread->tid);
	return access(path, F_OK) < 0;
}

static void look(struct repair *repair)
{
	struct recording *recording = repair->handler->recording;
	AUTO_VEC id_vec pids = {0};
	if (recording->has_members)
		find_members(repair, &pids);
	else
		list_processes(&pids);
	vec_foreach (pid, &pids)
		if (recording_wants(recording, (int32_t)*pid))
			running_describe((int32_t)*pid, recording->resolver, &recording->threads);
	vec_foreach (thread, &recording->threads.each)
		if (!thread->has_exited && is_gone(thread))
			vec_push(&repair->gone, (uint32_t)thread->tid);
}

/* Or a thread that was last seen waiting would wait for ever. Its wait counts until the look. */
static void end_gone_threads(struct repair *repair)
{
	struct recording *recording = repair->handler->recording;
	while (repair->gone.len) {
		struct live_thread *thread =
			threads_find(&recording->threads, (int32_t)vec_pop(&repair->gone));
		if (thread && is_gone(thread)) {
			waits_end(&repair->handler->waits, thread, repair->last_look);
			resolver_exit(recording->resolver, thread->pid, thread->tid);
			threads_exit(&recording->threads, thread->tid);
		}
	}
}

void repair_work(struct repair *repair, int64_t reached)
{
	if (reached >= repair->last_look)
		end_gone_threads(repair);
	if (!repair->loss || reached < MAX(repair->loss, repair->next_look))
		return;
	int64_t start = recording_now(repair->handler->recording);
	repair->loss = 0;
	totals_count_losses(repair->handler, true);
	look(repair);
	repair->last_look = recording_now(repair->handler->recording);
	repair->next_look = repair->last_look + REST_PER_LOOK * (repair->last_look - start);
}
