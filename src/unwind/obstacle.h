/* Why the caller of code without unwind tables could not be found. */
#pragma once

enum obstacle {
	OBSTACLE_NONE,
	OBSTACLE_UNREADABLE,
	OBSTACLE_NO_EXIT,
	OBSTACLE_CONFLICT,
	OBSTACLE_LOST_STACK,
	OBSTACLE_TOO_LARGE,
	OBSTACLE_NOT_CALLED,
	OBSTACLE_NO_REGISTER,
	OBSTACLE_COUNT
};

static inline const char *obstacle_text(enum obstacle obstacle)
{
	static const char *const texts[OBSTACLE_COUNT] = {
		[OBSTACLE_NONE] = "its runtime keeps the caller where Cairn cannot follow",
		[OBSTACLE_NO_REGISTER] = "the register that leads to its caller is not known",
		[OBSTACLE_UNREADABLE] = "its instructions cannot be read",
		[OBSTACLE_NO_EXIT] = "no path leads from its entry to this code, or from there to a return",
		[OBSTACLE_CONFLICT] = "its paths disagree about the size of its frame",
		[OBSTACLE_LOST_STACK] = "it moves the stack pointer in a way that cannot be followed",
		[OBSTACLE_TOO_LARGE] = "it is too large to analyse",
		[OBSTACLE_NOT_CALLED] = "its return address follows no call that can reach it"};
	return texts[obstacle];
}
