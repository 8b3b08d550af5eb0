/*
 * Commands and their options, as tables. Parsing, --help, the manual pages and shell completion all walk
 * the same rows.
 */
#pragma once

#include <stddef.h>

#include "base/error.h"
#include "base/vec.h"

/* What an option stores at its offset. */
enum option_type {
	OPTION_FLAG,   /* bool */
	OPTION_TEXT,   /* const char * */
	OPTION_LIST,   /* name_vec; the option may be repeated */
	OPTION_COUNT,  /* uint64_t, above 0 */
	OPTION_WHOLE,  /* uint64_t */
	OPTION_NUMBER, /* double, not negative */
	OPTION_CHOICE, /* int: the position of the word in `argument`, which is "one|two|three" */
};

struct option_row {
	const char *name; /* without the dashes; NULL ends a table */
	char letter;
	const char *argument; /* NULL for a flag. FILE and DIR complete as such */
	enum option_type type;
	size_t offset;
	const char *help;
};

struct example {
	const char *command; /* NULL ends a table */
	const char *purpose;
};

struct invocation {
	const void *settings;		      /* the command's own */
	const struct profile_options *shared; /* see cli/common/profiles.h */
	const char *const *arguments;	      /* what is not an option; ends with NULL */
	size_t argument_count;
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
/* Parses `argv`, whose first word is the command's name, and runs the command. */
struct error *command_run(const struct command *command, int argc, char **argv, int *exit_status);
