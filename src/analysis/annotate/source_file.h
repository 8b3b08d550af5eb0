/* The source files that a profile names. For the cost of each line, see BY_LINE in cost_table.h. */
#pragma once

#include "base/input.h"
#include "profile/profile.h"

/* Where the user told Cairn to look for sources. All borrowed, and any may be empty. */
struct source_paths {
	name_vec maps; /* "OLD=NEW": a recorded path that starts with OLD is looked for below NEW */
	name_vec dirs; /* each is tried with ever shorter ends of the recorded path */
};

struct source_file {
	char *path; /* where it was found */
	struct input *input;
	VEC(struct str) lines; /* line 1 first; raw bytes, without line ends */
	char *staleness;       /* why its lines may have moved, as a sentence; or NULL */
};

/* A usage error for a map that has no '='. */
struct error *source_paths_check(const struct source_paths *paths);

/* Reads the regular file that the profile's string `file` names. It must be deinitialized even on failure. */
struct error *source_file_init(struct source_file *source, const struct profile *profile, uint32_t file,
			       const struct source_paths *paths);
void source_file_deinit(struct source_file *source);
