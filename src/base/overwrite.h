/*
 * No output may replace an input. A command opens its output first, which announces the file that it would
 * overwrite; whatever then opens a file to read it asks here. Files are told by device and inode, so neither
 * a spelling nor a link hides one. This is the process's state, because binaries and source files are opened
 * far from any command.
 */
#pragma once

#include <sys/stat.h>

#include "base/error.h"

static inline bool is_same_inode(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* `file` is about to be overwritten under this name, which is borrowed. NULL for both withdraws it. Not while
 * other threads run. */
void overwrite_announce(const struct stat *file, const char *name);
/* Fails if this input is the announced file. From any thread. */
struct error *overwrite_check(const struct stat *input);
/* The same for a file that is named as an input, though it may not have to be read. NULL passes. */
struct error *overwrite_check_path(const char *path);
/* Fails if a check has failed since the announcement, as its caller may have gone on without that input. */
struct error *overwrite_verdict(void);
