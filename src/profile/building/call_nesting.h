/*
 * Which call ran within which. In a trace of all functions, the parent of a call's stack is the stack of the
 * call around it. Where only some functions were probed, the frames of the others lie in between.
 */
#pragma once

#include "profile/profile.h"

/* For each stack: its longest proper ancestor that is the stack of a call, or EMPTY_STACK. The caller frees
 * them. */
NEVER_NULL uint32_t *profile_enclosing_stacks(const struct profile *profile);

/* For each thread: a number that it shares with those of the same pid and tid, which are one thread of the
 * system under other names. The caller frees them. */
NEVER_NULL uint32_t *profile_thread_owners(const struct profile *profile);

/* A recorder writes calls as they end. This puts those from `first` on in order of entry. Where the recording
 * was cut short before a call around others had ended, it adds that call, as open. */
void profile_order_calls(struct profile *profile, size_t first);
