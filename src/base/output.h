/*
 * Where a result goes. A file is written under a temporary name and takes its place only in
 * output_commit(), so a failure never leaves half a result over a good file. A symbolic link at the path is
 * replaced, not followed. Devices and pipes, such as /dev/stdout, are written directly.
 */
#pragma once

#include <stdio.h>

#include "base/error.h"

struct output {
	FILE *file;
	char *path;	 /* NULL for standard output */
	char *temporary; /* NULL when written directly */
	bool is_private;
};

/* NULL and "-" are standard output. Call it before opening any input: see base/overwrite.h. */
struct error *output_init(struct output *output, const char *path);
/* The same, but a file is made for its owner alone. */
struct error *output_init_private(struct output *output, const char *path);
/* For a result that loses nothing of its inputs. It holds only where the replacement is atomic. */
void output_allow_replacing_input(const struct output *output);
/* Discards the file unless it was committed. */
void output_deinit(struct output *output);
/* Reports any failed write since output_init(), so writers need not check each one. */
struct error *output_commit(struct output *output);
