/* One run of `cairn record`: the command, the signals, the clock and the file around a recorder. */
#pragma once

#include "capture/recorder.h"
#include "capture/target/caller.h"
#include "cli/rotation/rotation.h"

struct session_options {
	const char *output;
	struct target_options target;
	struct recorder_options recorder;
	struct rotation_options rotation;
	double duration, delay; /* in seconds; 0 for none */
	bool is_quiet;
};

struct session_result {
	int exit_status;
	bool is_file; /* the output can be read back */
};

/* `command` ends with NULL, and may be empty. It has ended when this returns, with or without an error. */
struct error *record_session(const struct session_options *options, const char *const *command,
			     const struct caller *caller, struct session_result *result);
