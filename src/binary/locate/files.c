#include "binary/locate/files.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <stdio.h>
#include <sys/fsuid.h>
#include <sys/syscall.h>

#include "base/overwrite.h"
#include "base/str.h"

const struct file_view own_files;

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

static bool is_same_file(const char *a, const char *b)
{
	struct stat first, second;
	return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
	       first.st_ino == second.st_ino;
}

bool file_view_of_process(struct file_view *view, int32_t pid)
{
	*view = (struct file_view){.inner_pid = pid};
	AUTO(free) char *status_path = xasprintf("/proc/%d/status", pid);
	FILE *status = fopen(status_path, "re");
	if (!status)
		return false;
	AUTO(free) char *line = NULL;
	size_t lines = 0;
	for (size_t capacity = 0; getline(&line, &capacity, status) > 0; lines++)
		read_status_line(view, str_trim(str_from(line)));
	fclose(status);
	view->has_user = geteuid() == 0 && view->uid != 0;

	AUTO(free) char *root = xasprintf("/proc/%d/root", pid);
	AUTO(free) char *mounts = xasprintf("/proc/%d/ns/mnt", pid);
	if (!is_same_file(root, "/") || !is_same_file(mounts, "/proc/self/ns/mnt")) {
		view->root = open(root, O_PATH | O_DIRECTORY | O_CLOEXEC);
		view->has_root = view->root >= 0;
	}
	return lines > 0;
}

void file_view_act_as_owner(struct file_view *view, const struct stat *file)
{
	view->has_user = geteuid() == 0 && file->st_uid != 0;
	view->uid = file->st_uid;
	view->gid = (gid_t)-2; /* a file's group need not be one of its owner's */
	view->groups.len = 0;
}

void file_view_deinit(struct file_view *view)
{
	if (view->has_root)
		close(view->root);
	vec_deinit(&view->groups);
}

static int open_within(const struct file_view *view, const char *path, int flags)
{
	if (!view->has_root)
		return open(path, flags | O_CLOEXEC);
	struct open_how how = {.flags = (unsigned)flags | O_CLOEXEC,
			       .resolve = RESOLVE_IN_ROOT | RESOLVE_NO_MAGICLINKS};
	return (int)syscall(SYS_openat2, view->root, path, &how, sizeof how);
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
