/* A stack that has been unwound, and the thread that had it. It is a plain value that needs no release. */
#pragma once

#include "profile/profile.h"

struct stack_handle {
	enum stack_end end; /* a join may still be withdrawn */

	/* Private. */
	uint32_t stack;	  /* of sites */
	uint32_t thread;  /* the profile's */
	uint32_t join;	  /* its serial number, if the stack was joined */
	uint32_t profile; /* how many the resolver had filled before */
};

typedef VEC(struct stack_handle *) stack_handle_list;

/* Whether they have the same frames, whatever their threads. */
static inline bool stack_handles_equal(struct stack_handle a, struct stack_handle b)
{
	return a.stack == b.stack && a.end == b.end;
}
