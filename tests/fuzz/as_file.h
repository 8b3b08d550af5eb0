/* For the parsers that open their input themselves: gives it a path. */
#pragma once

#include <sys/mman.h>

#include "base/alloc.h"
#include "base/str.h"

/* The path lasts, and holds these bytes until the next call. */
static inline const char *as_file(const uint8_t *data, size_t size)
{
	static int fd;
	static char *path;
	if (!path) {
		fd = memfd_create("input", 0);
		path = xasprintf("/proc/self/fd/%d", fd);
	}
	if (ftruncate(fd, 0) < 0 || pwrite(fd, data, size, 0) != (ssize_t)size)
		abort();
	return path;
}
