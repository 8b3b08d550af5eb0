/* How a profile records waits. */
#pragma once

#include "base/str.h"

/* The marker that is the innermost frame of a wait. */
#define BLOCKED_NAME "[blocked]"
#define PREEMPTED_NAME "[preempted]" /* runnable, and waiting for a CPU */

static inline bool frame_name_is_wait(struct str name)
{
	return str_equal(name, STR(BLOCKED_NAME)) || str_equal(name, STR(PREEMPTED_NAME));
}
