/* The user behind sudo, whose files and command they are. Without sudo, all of this does nothing. */
#pragma once

#include <sys/types.h>

#include "base/error.h"
#include "base/vec.h"

struct caller {
	bool used_sudo;
	uid_t uid;
	gid_t gid;
	char *name, *home; /* NULL for a user without an account */
	VEC(gid_t) groups;
};

void caller_init(struct caller *caller);
void caller_deinit(struct caller *caller);

/* From here to caller_leave(), the process has the caller's rights only. */
struct error *caller_enter(const struct caller *caller);
void caller_leave(const struct caller *caller);
/* Becomes the caller for good, in the environment too. */
struct error *caller_become(const struct caller *caller);
