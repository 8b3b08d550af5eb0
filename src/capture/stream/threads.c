#include "capture/stream/threads.h"

static void forget(struct live_thread *thread)
{
	vec_deinit(&thread->opened);
	free(thread->tracepoint_stack);
	free(thread->waiting_stack);
	*thread = (struct live_thread){.has_exited = true};
}

void threads_deinit(struct threads *threads)
{
	vec_foreach (thread, &threads->each)
		forget(thread);
	vec_deinit(&threads->each);
	map_deinit(&threads->by_tid);
}

void threads_start(struct threads *threads, int32_t pid, int32_t tid)
{
	uint32_t *index = map_slot(&threads->by_tid, (uint32_t)tid);
	if (*index == NO_ID)
		*index = vec_push(&threads->each, (struct live_thread){0});
	forget(&threads->each.data[*index]);
	threads->each.data[*index] = (struct live_thread){.pid = pid, .tid = tid};
}

void threads_exit(struct threads *threads, int32_t tid)
{
	struct live_thread *thread = threads_find(threads, tid);
	if (thread)
		forget(thread);
}

void threads_add_processes(const struct threads *threads, id_vec *pids)
{
	SCOPED(map_deinit) struct map listed = {0};
	vec_foreach (pid, pids)
		map_number(&listed, *pid);
	vec_foreach (thread, &threads->each) {
		size_t before = listed.entries.len;
		if (!thread->has_exited && map_number(&listed, (uint32_t)thread->pid) == before)
			vec_push(pids, (uint32_t)thread->pid);
	}
}

struct live_thread *threads_find(const struct threads *threads, int32_t tid)
{
	uint32_t index = map_get(&threads->by_tid, (uint32_t)tid);
	return index == NO_ID || threads->each.data[index].has_exited ? NULL : &threads->each.data[index];
}

void threads_drop_exited(struct threads *threads)
{
	size_t kept = 0;
	map_deinit(&threads->by_tid);
	vec_foreach (thread, &threads->each) {
		if (thread->has_exited)
			continue;
		*map_slot(&threads->by_tid, (uint32_t)thread->tid) = (uint32_t)kept;
		threads->each.data[kept++] = *thread;
	}
	threads->each.len = kept;
}
