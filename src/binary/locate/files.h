/*
 * Opening files that a profiled program controls. Only regular files are opened, so nothing waits on a FIFO
 * or touches a device, and root opens them with the rights of the user on whose behalf it acts.
 */
#pragma once

#include <sys/stat.h>

#include "base/error.h"
#include "base/vec.h"

/* A file system, and whose rights apply in it. Zero-initialized is Cairn's own. */
struct file_view {
	bool has_root, has_user;
	bool refuses_links;
	bool enters_processes; /* through their links in /proc */
	int root;	       /* paths and symbolic links cannot leave this folder */
	uid_t uid;
	gid_t gid;
	VEC(gid_t) groups;
	int32_t inner_pid; /* of a process: its id in its own PID namespace */
};

extern const struct file_view own_files, process_links;

/* The files as a live process sees them; they stay reachable after it has gone. False if it has gone already
 * or its root cannot be reached. The view then has Cairn's root, in which the process may not have lived; it
 * follows no links, and has the process's rights or, if those are unknown, nobody's. */
bool file_view_of_process(struct file_view *view, int32_t pid);
bool file_view_knows_user(const struct file_view *view);
/* For when the process has gone: takes the rights of the owner of a file that it used, and follows links. */
void file_view_act_as_owner(struct file_view *view, const struct stat *file);
void file_view_deinit(struct file_view *view);

/* For reading. The error's `errnum` is ENOENT if there is nothing at the path. */
struct error *file_view_open(const struct file_view *view, const char *path, int *fd);
