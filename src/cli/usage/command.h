/*
 * Commands and their options, as tables. Parsing, --help, the manual pages and shell completion all walk
 * the same rows.
 */
#pragma once

#include "base/error.h"
#include "base/vec.h"
#include "cli/usage/option.h"

struct example {
	const char *command; /* NULL ends a table */
	const char *purpose;
};

struct invocation {
	const void *settings;		      /* the command's own */
	const struct profile_options *shared; /* see cli/common/profiles.h */
	const char *const *arguments;	      /* what is not an option; ends with NULL */
	size_t argument_count;
	bool avoids_pager;
	int exit_status; /* used if the command returns no error */
};

struct command {
	const char *name;
	const char *summary;	 /* one line */
	const char *arguments;	 /* "[FILE...]" */
	const char *description; /* paragraphs with an empty line between them; wrapped when shown */
	const struct example *examples;
	const struct option_row *options;
	const void *defaults; /* the settings before any option; NULL for zeros */
	size_t settings_size;
	bool reads_profiles; /* takes the shared options too */
	bool takes_command;  /* its options end at the first argument */
	bool may_record;     /* keeps the capabilities that setcap gave */
	bool hidden;
	struct error *(*run)(struct invocation *invocation);
};

/* Ends with NULL. */
extern const struct command *const commands[];

struct option_group {
	const char *title;
	const struct option_row *rows;
	bool is_shared;
};

enum { MOST_OPTION_GROUPS = 4 };

/* Fills `groups` with all the options that the command takes, and gives their number. */
size_t command_option_groups(const struct command *command, struct option_group groups[MOST_OPTION_GROUPS]);
