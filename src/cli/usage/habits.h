/*
 * What the users of perf and flamegraph.pl type. Where the meaning is plain it is accepted, and otherwise
 * the message gives Cairn's way. Cairn's own options always come first. docs/from-perf.md has the same in
 * tables.
 */
#pragma once

#include "base/str.h"

enum habit_kind {
	HABIT_IGNORED, /* Cairn does that anyway, or has no need of it */
	HABIT_ALIAS,
	HABIT_INPUT, /* its value is a file to read */
	HABIT_NO_PAGER,
	HABIT_ADVISED, /* an error */
};

struct habit {
	const char *commands; /* with spaces between them; NULL ends the table */
	const char *name;     /* without the dashes; may be NULL */
	char letter;
	bool takes_value;
	enum habit_kind kind;
	/* For an alias, Cairn's option: "name", "name=VALUE", or "name=%s..." to add to the user's value. Or
	 * else the advice. */
	const char *text;
};

extern const struct habit habits[];

bool habit_applies(const struct habit *habit, const char *command);
/* The advice on perf's option of this name or letter, either of which may be empty; or NULL. */
const char *habit_advice(const char *command, struct str name, char letter);
/* The same for one of perf's commands. */
const char *habit_command_advice(const char *name);
