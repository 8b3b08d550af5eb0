/* Where the user told Cairn to look for binaries and symbols. All borrowed, and any may be empty. */
#pragma once

#include "base/vec.h"

struct search_paths {
	const char *sysroot;
	name_vec debug_dirs;
	const char *kallsyms;
	const char *kernel_dir; /* FreeBSD's kernel and modules, below the sysroot */
};
