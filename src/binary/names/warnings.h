/* Sets of whole messages for the user. */
#pragma once

#include "base/error.h"
#include "base/strset.h"

/* Adds the error's message and destroys it. Does nothing for NULL, or once there are a few: a file that is
 * damaged throughout would give thousands. */
static inline void warnings_add(struct strset *warnings, struct error *err)
{
	enum { MOST_WARNINGS = 4 };
	if (err && warnings->items.len < MOST_WARNINGS)
		strset_add(warnings, str_from(err->message));
	error_destroy(err);
}
