/* Which file a search is for. */
#pragma once

#include "base/str.h"

/* What is known of a module. Only `path` is needed. A file that contradicts the rest is never used. */
struct binary_request {
	struct str path;     /* as recorded; it may end in " (deleted)", or be "[vdso]" */
	struct str build_id; /* raw bytes */
	uint16_t machine;
	/* A process that maps the file on this machine now, or did a moment ago; else 0. The file is then
	 * sought in that process's own file system, and whatever it refers to is opened with that process's
	 * rights. */
	int32_t pid;
	uint64_t start, end; /* of that mapping */
	uint64_t inode;
	int64_t mapped_at; /* by the wall clock, in nanoseconds; 0 when unknown */
};
