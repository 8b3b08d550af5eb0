/*
 * `record --push`: a process beside the recorder, which sends the folder's finished files. So a slow server
 * never holds up the recording, and what talks to the network has the caller's rights only.
 */
#pragma once

#include "capture/target/caller.h"
#include "cli/push/options.h"

/* Zero-initialized is none, and its functions then do nothing. */
struct pusher {
	pid_t pid;
	int socket;
};

/* Call it before any thread is started. It fails if the options are wrong. `lock` is closed in the new
 * process. */
struct error *pusher_start(struct pusher *pusher, const struct push_options *options, const char *folder,
			   const struct caller *caller, int lock);
/* Neither waits. */
void pusher_note_finished(const struct pusher *pusher);
void pusher_note_removed(const struct pusher *pusher, int64_t part_start);
/* Gives it some seconds to send what is left. */
void pusher_stop(struct pusher *pusher);
