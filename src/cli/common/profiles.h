/* What the commands that read profiles share: their options, and the way from paths to a view. */
#pragma once

#include "cli/usage/option.h"
#include "formats/format.h"

#define DEFAULT_PROFILE "profile.cairn"

struct profile_options {
	struct view_options view;
	struct read_options read;
	bool uses_all_metrics; /* the command does, so none is left out but for a trace or a weighting */
};

extern const struct option_row view_option_rows[], read_option_rows[];

struct opened_profile {
	struct profile *profile;
	struct view *view;
	char *name; /* of the inputs, for titles */
};

/* Loads and merges the files (DEFAULT_PROFILE if there are none), makes the view, and tells the user of
 * any warnings and of the metrics that the view leaves out. */
struct error *opened_profile_init(struct opened_profile *opened, const struct profile_options *options,
				  const char *const *paths, size_t count);
/* The same without a word on the metrics, for a command that may yet choose another. */
struct error *opened_profile_init_quietly(struct opened_profile *opened,
					  const struct profile_options *options, const char *const *paths,
					  size_t count);
void opened_profile_deinit(struct opened_profile *opened);

/* Names the metrics that the view leaves out, if its options chose none and the choice is in doubt. */
void mention_other_metrics(const struct view *view);
