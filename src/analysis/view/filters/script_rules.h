/* Which frames of a script, and of the runtime under it, a view shows. */
#pragma once

#include "analysis/view/view.h"
#include "profile/names.h"

/* A runtime may also have plumbing that is written in its own language. */
static inline bool frame_is_script(const struct frame *frame)
{
	return frame->kind == FRAME_SCRIPT && !frame->plumbing;
}

static inline bool profile_has_scripts(const struct profile *profile)
{
	vec_foreach (frame, &profile->frames)
		if (frame->kind == FRAME_SCRIPT)
			return true;
	return false;
}

static inline bool frame_is_chosen(const struct frame *frame, enum frame_choice choice)
{
	if (choice == FRAMES_SCRIPT)
		return frame_is_script(frame) || frame->kind == FRAME_MARKER;
	return choice == FRAMES_MIXED || frame->kind != FRAME_SCRIPT;
}

/* Whether a frame is left out if one of the script's comes after it. The way into the script is shown, but
 * for its last steps, which differ with the tier and with what the interpreter is doing further in. */
static inline bool frame_is_bypassed(const struct frame *frame, bool is_in_script)
{
	return frame->plumbing && (is_in_script || frame->inlined || frame->kind != FRAME_USER);
}

/* Whether a perf map or a jitdump has named `host` after the function of the script's frame. */
static inline bool host_has_name_of(const struct profile *profile, uint32_t host, uint32_t frame)
{
	const struct function *functions = profile->functions.data;
	const struct frame *frames = profile->frames.data;
	struct tier_name written;
	return host &&
	       tier_name_parse(profile_str(profile, functions[frames[host].function].name), &written) &&
	       str_equal(written.name,
			 name_shorten(profile_str(profile, functions[frames[frame].function].name)));
}
