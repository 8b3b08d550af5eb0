/* Whether a source file is still what the profile's line numbers refer to. */
#pragma once

#include <sys/stat.h>

#include "profile/profile.h"

/* Why the lines of the profile's `file`, found at `path`, may have moved; or NULL. The caller frees it. */
char *source_staleness(const struct profile *profile, uint32_t file, const char *path,
		       const struct stat *status);
