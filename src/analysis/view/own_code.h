/*
 * Which function of the program itself stands behind a stack, and what it called. "handle waited in
 * pthread_mutex_lock" says more than the stack's innermost frame, which is the same for every wait.
 */
#pragma once

#include "analysis/view/view.h"
#include "profile/waits.h"

/* Both are stacks of the view, which lead up to the one described, and stand for their innermost frames. */
struct own_place {
	/* The innermost frame of a script, or else of the program and its private libraries, or else of an
	 * installed library; never of the kernel or a language's standard library, unless there is no other.
	 */
	uint32_t function;
	/* The call after it that led into the kernel: read, pthread_cond_wait. EMPTY_STACK if there is none.
	 */
	uint32_t callee;
	bool is_all_standard; /* its user frames are, so `function` is only the thread's entry */
};

/* One for each of the view's stacks. The caller frees them. */
NEVER_NULL struct own_place *own_places(const struct view *view);

/* The symbol that best names a stack: its own function, or the marker that stands for a waker that is no
 * thread. */
uint32_t own_symbol(const struct view *view, const struct own_place *places, uint32_t stack);

/* Whether the stack, one of the view's, ends in a marker such as [blocked]. */
static inline bool stack_is_wait(const struct view *view, uint32_t stack)
{
	const struct profile *profile = view->profile;
	const struct frame *frame = &profile->frames.data[view->stacks->data[stack].frame];
	return frame->kind == FRAME_MARKER &&
	       frame_name_is_wait(profile_str(profile, profile->functions.data[frame->function].name));
}
