/*
 * Opening a path below another root. It does what openat2() does with RESOLVE_IN_ROOT, a name at a time, and
 * so also before Linux 5.6 and under a seccomp filter that does not know that call.
 */
#pragma once

#include <stdbool.h>

/* Neither ".." nor a symbolic link leaves `root`, and a link in /proc is taken for its text. Unless
 * `follows_links`, any link fails with ELOOP. Gives a descriptor, or -1 and errno. */
int confined_open(int root, const char *path, int flags, bool follows_links);
