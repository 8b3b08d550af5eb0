#include "capture/host/process_stat.h"

#include <stdio.h>

#include "base/clock.h"
#include "base/map.h"
#include "capture/host/system.h"

#define PF_EXITING 4

/* The fields' numbers in proc(5). */
enum { STATE = 3, PPID, FLAGS = 9, UTIME = 14, STIME, CUTIME, CSTIME, STARTTIME = 22 };

bool process_stat_read(int32_t pid, struct process_stat *stat)
{
	SCOPED(strbuf_deinit) struct strbuf text = {0};
	read_text(&text, "/proc/%d/stat", pid);
	struct str line = strbuf_str(&text);
	const char *open = str_find_char(line, '('), *close = str_find_last_char(line, ')');
	if (!open || !close || close < open)
		return false;
	struct str rest = str_between(close + 1, str_end(line)), state = str_next_word(&rest);
	int64_t fields[STARTTIME + 1] = {0}, tick_ns = NS_PER_SECOND / sysconf(_SC_CLK_TCK);
	for (size_t i = STATE + 1; i <= STARTTIME; i++)
		str_to_i64(str_next_word(&rest), &fields[i]);
	*stat = (struct process_stat){.parent = (int32_t)fields[PPID],
				      .is_zombie = str_equal(state, STR("Z")),
				      .is_exiting = fields[FLAGS] & PF_EXITING,
				      .start_ns = fields[STARTTIME] * tick_ns,
				      .user_ns = fields[UTIME] * tick_ns,
				      .kernel_ns = fields[STIME] * tick_ns,
				      .children_user_ns = fields[CUTIME] * tick_ns,
				      .children_kernel_ns = fields[CSTIME] * tick_ns};
	snprintf(stat->name, sizeof stat->name, "%.*s", STR_ARG(str_between(open + 1, close)));
	return true;
}

void add_descendants(id_vec *pids)
{
	AUTO_VEC id_vec all = {0};
	list_processes(&all);
	SCOPED(map_deinit) struct map first_child = {0}, next_sibling = {0}, listed = {0};
	vec_foreach (pid, &all) {
		struct process_stat stat;
		if (*pid == (uint32_t)getpid() || !process_stat_read((int32_t)*pid, &stat))
			continue;
		uint32_t *first = map_slot(&first_child, (uint32_t)stat.parent);
		*map_slot(&next_sibling, *pid) = *first;
		*first = *pid;
	}
	vec_foreach (pid, pids)
		*map_slot(&listed, *pid) = true;
	for (size_t i = 0; i < pids->len; i++) {
		for (uint32_t child = map_get(&first_child, pids->data[i]); child != NO_ID;
		     child = map_get(&next_sibling, child)) {
			if (map_get(&listed, child) == NO_ID)
				vec_push(pids, child);
			*map_slot(&listed, child) = true;
		}
	}
}
