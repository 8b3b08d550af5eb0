/* One option of a command, as a row of its table. */
#pragma once

#include "base/error.h"

/* What an option stores at its offset. */
enum option_type {
	OPTION_FLAG,	  /* bool */
	OPTION_TEXT,	  /* const char * */
	OPTION_LIST,	  /* name_vec; the option may be repeated */
	OPTION_QUALIFIER, /* name_vec: a value or NULL for each of the first values of the list in the row
			     before */
	OPTION_COUNT,	  /* uint64_t, above 0 */
	OPTION_WHOLE,	  /* uint64_t */
	OPTION_NUMBER,	  /* double, not negative */
	OPTION_SECONDS,	  /* likewise, and the text may have units: 500ms, 1h30m */
	OPTION_CHOICE,	  /* int: the position of the word in `argument`, which is "one|two|three" */
	OPTION_GROUPING,  /* likewise, and the NAME of a last word "label:NAME" goes to the view's options */
};

struct option_row {
	const char *name; /* without the dashes; NULL ends a table */
	char letter;
	const char *argument; /* NULL for a flag. FILE and DIR complete as such */
	enum option_type type;
	size_t offset;
	const char *help;
};

struct view_options;
/* Checks what the user typed for this option, and stores it in `value`. */
struct error *option_store(const struct option_row *row, const char *text, void *value,
			   struct view_options *view);
