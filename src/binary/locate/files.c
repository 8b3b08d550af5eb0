#include "binary/locate/files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/fsuid.h>
#include <sys/syscall.h>

#include "base/overwrite.h"
#include "base/privilege.h"
#include "base/str.h"
#include "binary/locate/confined_open.h"

#define NOBODY ((uid_t)-2)

const struct file_view own_files, process_links = {.enters_processes = true};

static uint64_t last_number(struct str words)
{
	uint64_t number = 0;
	while (words.len)
		str_to_u64(str_next_word(&words), &number);
	return number;
}

static void read_status_line(struct file_view *view, struct str line)
{
	/* The last of the four ids is the one for files, and the last pid the innermost. */
	if (str_strip_prefix(&line, STR("Uid:")))
		view->uid = (uid_t)last_number(line);
	else if (str_strip_prefix(&line, STR("Gid:")))
		view->gid = (gid_t)last_number(line);
	else if (str_strip_prefix(&line, STR("NSpid:")))
		view->inner_pid = (int32_t)last_number(line);
	else if (str_strip_prefix(&line, STR("Groups:")))
		for (uint64_t group; str_to_u64(str_next_word(&line), &group);)
			vec_push(&view->groups, (gid_t)group);
}

static void read_status(struct file_view *view, int32_t pid)
{
	AUTO(free) char *path = xasprintf("/proc/%d/status", pid);
	FILE *status = fopen(path, "re");
	if (!status)
		return;
	AUTO(free) char *line = NULL;
	for (size_t capacity = 0; getline(&line, &capacity, status) > 0;)
		read_status_line(view, str_trim(str_from(line)));
	fclose(status);
}

static bool is_same_file(const char *a, const char *b)
{
	struct stat first, second;
	return stat(a, &first) == 0 && stat(b, &second) == 0 && is_same_inode(&first, &second);
}

static bool reach_root(struct file_view *view, int32_t pid)
{
	WITH_PRIVILEGE(TO_INSPECT_PROCESSES);
	AUTO(free) char *root = xasprintf("/proc/%d/root", pid);
	AUTO(free) char *mounts = xasprintf("/proc/%d/ns/mnt", pid);
	if (is_same_file(root, "/") && is_same_file(mounts, "/proc/self/ns/mnt"))
		return true;
	view->root = open(root, O_PATH | O_DIRECTORY | O_CLOEXEC);
	view->has_root = view->root >= 0;
	return view->has_root;
}

bool file_view_of_process(struct file_view *view, int32_t pid)
{
	*view = (struct file_view){.inner_pid = pid, .uid = NOBODY, .gid = NOBODY};
	read_status(view, pid);
	view->has_user = geteuid() == 0 && view->uid != 0;
	view->refuses_links = view->uid == NOBODY || !reach_root(view, pid);
	return !view->refuses_links;
}

bool file_view_knows_user(const struct file_view *view)
{
	return view->uid != NOBODY;
}

void file_view_act_as_owner(struct file_view *view, const struct stat *file)
{
	view->has_user = geteuid() == 0 && file->st_uid != 0;
	view->uid = file->st_uid;
	view->gid = NOBODY; /* a file's group need not be one of its owner's */
	view->groups.len = 0;
	view->refuses_links = false;
}

void file_view_deinit(struct file_view *view)
{
	if (view->has_root)
		close(view->root);
	vec_deinit(&view->groups);
}

static int open_within(const struct file_view *view, const char *path, int flags)
{
	if (view->enters_processes) {
		WITH_PRIVILEGE(TO_INSPECT_PROCESSES);
		return open(path, flags | O_CLOEXEC);
	}
	if (view->has_root)
		return confined_open(view->root, path, flags, !view->refuses_links);
	if (!view->refuses_links)
		return open(path, flags | O_CLOEXEC);
	AUTO(close) int root = open(path[0] == '/' ? "/" : ".", O_PATH | O_DIRECTORY | O_CLOEXEC);
	return confined_open(root, path, flags, false);
}

static struct error *open_checked(const struct file_view *view, const char *path, int flags, int *result)
{
	AUTO(close) int fd = open_within(view, path, flags);
	struct stat status;
	if (fd < 0 || fstat(fd, &status) < 0)
		return error_errno("%s", path);
	if (!S_ISREG(status.st_mode))
		return error_new("%s: not a regular file", path);
	TRY(overwrite_check(&status));
	*result = take_fd(&fd);
	return NULL;
}

static struct error *open_regular(const struct file_view *view, const char *path, int *fd)
{
	/* O_PATH looks without opening. The second check is for a file that was swapped in between. */
	AUTO(close) int look = -1;
	TRY(open_checked(view, path, O_PATH, &look));
	return open_checked(view, path, O_RDONLY | O_NONBLOCK | O_NOCTTY, fd);
}

/* These calls change the calling thread alone, which glibc's setgroups() would not. */
static bool take_rights(uid_t uid, gid_t gid, const gid_t *groups, size_t group_count)
{
	bool has_groups = syscall(SYS_setgroups, group_count, groups) == 0;
	setfsgid(gid);
	setfsuid(uid);
	return has_groups && (uid_t)setfsuid((uid_t)-1) == uid && (gid_t)setfsgid((gid_t)-1) == gid;
}

struct error *file_view_open(const struct file_view *view, const char *path, int *fd)
{
	if (!view->has_user)
		return open_regular(view, path, fd);
	int own_count = getgroups(0, NULL);
	AUTO(free) gid_t *own_groups = xcalloc((size_t)own_count + 1, sizeof *own_groups);
	own_count = getgroups(own_count, own_groups);
	if (own_count < 0)
		return error_errno("%s: reading Cairn's own groups", path);
	struct error *err = take_rights(view->uid, view->gid, view->groups.data, view->groups.len)
				    ? open_regular(view, path, fd)
				    : error_new("%s: cannot take the rights of user %u", path, view->uid);
	take_rights(geteuid(), getegid(), own_groups, (size_t)own_count);
	return err;
}
