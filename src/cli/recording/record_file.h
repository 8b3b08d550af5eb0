/*
 * The file that a recording grows in. It is made with the caller's rights under a temporary name, and takes
 * its real name when the recording starts. So no link is followed, and a failed start changes nothing.
 */
#pragma once

#include "base/output.h"
#include "capture/target/caller.h"
#include "formats/cairn/writer.h"

struct record_file {
	const char *path;
	const struct caller *caller;
	struct output output;
	struct cairn_writer *writer;
	bool is_regular; /* not a pipe or a device, so it can be read back */
};

/* Borrows the path and the caller. */
struct error *record_file_init(struct record_file *file, const char *path, bool is_private,
			       const struct caller *caller);
void record_file_deinit(struct record_file *file);

/* Gives the file its name, and keeps an earlier one as PATH.old. */
struct error *record_file_start(struct record_file *file);
/* Moves the profile's samples and calls to the file. */
struct error *record_file_flush(struct record_file *file, struct profile *profile);
struct error *record_file_finish(struct record_file *file, const struct profile *profile);
