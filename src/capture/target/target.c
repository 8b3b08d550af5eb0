#include "capture/target/target.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <poll.h>
#include <signal.h>
#include <sys/syscall.h>

#include "capture/host/cpus.h"
#include "capture/host/process_stat.h"
#include "capture/host/system.h"

/* A cgroup is named by its folder, or as /proc/PID/cgroup and systemd name it. */
static const char *const cgroup_roots[] = {"", "/sys/fs/cgroup/perf_event/", "/sys/fs/cgroup/unified/",
					   "/sys/fs/cgroup/"};

/* A thread's id stands for its process. */
static struct error *add_process(struct target *target, struct str word)
{
	uint64_t id, pid;
	if (!str_to_u64(str_trim(word), &id) || !id || id > INT32_MAX)
		return error_usage("'%.*s' is not a process id", STR_ARG(word));
	SCOPED(strbuf_deinit) struct strbuf status = {0};
	read_text(&status, "/proc/%d/status", (int)id);
	if (!str_to_u64(text_field(strbuf_str(&status), STR("Tgid:")), &pid))
		return error_new("there is no process %d", (int)id);
	vec_foreach (process, &target->processes)
		if (process->pid == (int32_t)pid)
			return NULL;
	vec_push(&target->processes,
		 (struct target_process){(int32_t)pid, (int)syscall(SYS_pidfd_open, pid, 0)});
	return NULL;
}

static struct error *find_cgroup(struct target *target, const char *name)
{
	for (size_t i = 0; i < ARRAY_LEN(cgroup_roots); i++) {
		AUTO(free) char *path = xasprintf("%s%s", cgroup_roots[i], name);
		AUTO(close) int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
		if (fd >= 0 && faccessat(fd, "cgroup.procs", F_OK, 0) == 0) {
			target->cgroup_path = TAKE(path);
			target->cgroup_fd = take_fd(&fd);
			return NULL;
		}
	}
	return error_new("there is no cgroup %s; name a folder below /sys/fs/cgroup", name);
}

static struct error *choose_cpus(struct target *target, const char *list)
{
	if (!cpus_parse(str_from(list), &target->cpus))
		return error_usage("'%s' is not a list of CPUs, such as 0-3,8", list);
	AUTO_VEC id_vec online = {0};
	cpus_online(&online);
	vec_foreach (cpu, &target->cpus)
		if (!cpus_contain(&online, *cpu))
			return error_new("CPU %u is not online", *cpu);
	return NULL;
}

struct error *target_init(struct target *target, const struct target_options *options)
{
	*target = (struct target){.cgroup_fd = -1, .with_children = options->children};
	int choices = (options->pids.len > 0) + (options->cgroup != NULL) + options->machine;
	if (choices > 1)
		return error_usage("only one of -p, -a and --cgroup can be given");
	if (!choices && !options->has_command && !options->cpus)
		return error_usage("say what to record: -- COMMAND, -p PID, -a or --cgroup PATH");
	if (options->children && !options->pids.len)
		return error_usage("--children goes with -p; a command's children are always recorded");
	target->kind = options->pids.len			   ? TARGET_PROCESSES
		       : options->cgroup			   ? TARGET_CGROUP
		       : options->machine || !options->has_command ? TARGET_MACHINE
								   : TARGET_COMMAND;
	vec_foreach (list, &options->pids) {
		struct str rest = str_from(*list);
		do
			TRY(add_process(target, str_split(&rest, ',')));
		while (rest.len);
	}
	if (options->cgroup)
		TRY(find_cgroup(target, options->cgroup));
	return options->cpus ? choose_cpus(target, options->cpus) : NULL;
}

void target_deinit(struct target *target)
{
	vec_foreach (process, &target->processes)
		close_at_exit(&process->fd);
	vec_deinit(&target->processes);
	vec_deinit(&target->cpus);
	if (target->cgroup_path)
		close(target->cgroup_fd);
	free(target->cgroup_path);
}

void target_list_processes(const struct target *target, id_vec *pids)
{
	pids->len = 0;
	vec_foreach (process, &target->processes)
		vec_push(pids, (uint32_t)process->pid);
	if (target->with_children)
		add_descendants(pids);
}

bool target_has_other_users(const struct target *target, uint32_t uid)
{
	AUTO_VEC id_vec pids = {0};
	target_list_processes(target, &pids);
	SCOPED(strbuf_deinit) struct strbuf status = {0};
	vec_foreach (pid, &pids) {
		read_text(&status, "/proc/%u/status", *pid);
		struct str ids = text_field(strbuf_str(&status), STR("Uid:"));
		for (uint64_t id; str_to_u64(str_next_word(&ids), &id);)
			if (id != uid)
				return true;
	}
	/* Root's servers start workers and sessions for anybody. */
	return target->kind != TARGET_COMMAND && (target->kind != TARGET_PROCESSES || uid == 0);
}

bool target_has_ended(const struct target *target)
{
	vec_foreach (process, &target->processes) {
		bool ended = process->fd >= 0 ? poll(&(struct pollfd){process->fd, POLLIN, 0}, 1, 0) > 0
					      : kill(process->pid, 0) < 0 && errno == ESRCH;
		if (!ended)
			return false;
	}
	return target->kind == TARGET_PROCESSES;
}

void target_list_cgroup(const struct target *target, struct map *pids)
{
	FTS *walk = fts_open((char *[]){target->cgroup_path, NULL},
			     FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, NULL);
	if (!walk)
		return;
	SCOPED(strbuf_deinit) struct strbuf text = {0};
	for (const FTSENT *entry; (entry = fts_read(walk));) {
		if (entry->fts_info != FTS_D || !read_text(&text, "%s/cgroup.procs", entry->fts_path))
			continue;
		uint64_t pid;
		for (struct str rest = strbuf_str(&text); str_to_u64(str_next_word(&rest), &pid);)
			*map_slot(pids, pid) = true;
	}
	fts_close(walk);
}
