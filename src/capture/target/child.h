/* The command to record: forked early, and held just before its exec until the events are open. */
#pragma once

#include <signal.h>

#include "base/str.h"
#include "capture/target/caller.h"

struct child {
	pid_t pid; /* 0 without a command, and once it has been reaped */
	int gate;
	const char *name;
	int wait_status;
};

/* Call it before starting any thread. The command runs as the caller, with `mask` as its blocked signals. */
struct error *child_init(struct child *child, const char *const *arguments, const struct caller *caller,
			 const sigset_t *mask);
/* A child that is still held ends without running. One that runs is waited for. */
void child_deinit(struct child *child);

/* Lets it run with these variables, each "NAME=VALUE\0", and fails if its exec does. */
struct error *child_release(struct child *child, struct str environment);
/* Reaps it if it has ended, and says whether it has. */
bool child_has_ended(struct child *child);
/* As a shell gives it: 128 plus the number of the signal that killed it. */
int child_exit_status(const struct child *child);
