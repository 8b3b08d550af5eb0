/* Making the names of several profiles mean the same, before they are compared. */
#pragma once

#include "base/strbuf.h"
#include "profile/profile.h"

/* Folded stacks start with their thread's name as if it were a function. If `other` shows that `profile` is
 * such, makes threads of those frames. True if it changed the profile. */
bool align_thread_frames(struct profile *profile, const struct profile *other);

/* A name such as "libfoo.so+0x3a40" means nothing in another build. Adds the names of the modules that have
 * such functions, and whose build ids differ between the profiles, to `rebuilt`. */
void align_find_rebuilt(struct profile *const *profiles, size_t count, struct strset *rebuilt);
/* Gives all those functions of a module one name, "[libfoo.so]". */
void align_unnamed_code(struct profile *profile, const struct strset *rebuilt);
