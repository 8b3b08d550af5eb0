#include "formats/trace_event/threads.h"

void event_threads_deinit(struct event_threads *threads)
{
	vec_foreach (thread, &threads->all)
		track_deinit(&thread->track);
	vec_deinit(&threads->all);
	strset_deinit(&threads->ids);
	map_deinit(&threads->numbers);
	map_deinit(&threads->process_names);
}

uint32_t event_threads_number(struct event_threads *threads, uint32_t pid, uint32_t tid)
{
	tid = tid == NO_ID ? pid : tid;
	uint32_t number = map_number(&threads->numbers, id_pair(pid, tid));
	if (number == threads->all.len)
		vec_push(&threads->all, (struct event_thread){.pid = pid, .tid = tid});
	return number;
}

static struct str id_text(const struct event_threads *threads, uint32_t id)
{
	return id == NO_ID ? STR("") : threads->ids.items.data[id];
}

void event_threads_name(struct event_threads *threads, uint32_t number, bool whole_process, struct str name,
			struct builder *builder)
{
	struct event_thread *thread = &threads->all.data[number];
	/* uftrace puts the id before every name, which would keep the threads of one name apart. */
	AUTO(free) char *prefix = xasprintf("[%s] ", id_text(threads, thread->tid).ptr);
	str_strip_prefix(&name, str_from(prefix));
	*(whole_process ? map_slot(&threads->process_names, thread->pid) : &thread->name) =
		builder_string(builder, name);
}

/* An id that is no number serves as the name. */
static int64_t resolve_id(struct str text, uint32_t *name, struct builder *builder)
{
	int64_t id;
	if (str_to_i64(text, &id))
		return id;
	*name = *name ? *name : builder_string(builder, text);
	return NO_PID;
}

uint32_t event_threads_resolve(const struct event_threads *threads, uint32_t number, struct builder *builder)
{
	const struct event_thread *known = &threads->all.data[number];
	uint32_t process_name = map_get(&threads->process_names, known->pid);
	struct thread thread = {.name = known->name,
				.process_name = process_name == NO_ID ? 0 : process_name};
	/* uftrace names each thread as if it were a process. */
	uint32_t as_process = map_get(&threads->numbers, id_pair(known->tid, known->tid));
	if (!thread.name && as_process != NO_ID && !threads->all.data[as_process].has_events)
		thread.name = threads->all.data[as_process].name;
	thread.pid = resolve_id(id_text(threads, known->pid), &thread.process_name, builder);
	thread.tid = resolve_id(id_text(threads, known->tid), &thread.name, builder);
	thread.name = thread.name ? thread.name : thread.process_name;
	return builder_thread(builder, thread);
}
