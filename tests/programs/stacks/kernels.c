/* Runs each routine of kernels.asm for a while, with the thread named after it. */
#include <sys/prctl.h>

#include "spin.h"

#define SECONDS 0.04
#define ROUNDS 200000

typedef void routine(long rounds);
routine uses_rbp_for_data, leaves_rbp, realigns_by_register, realigns_by_slot, has_several_exits,
	makes_tail_call, uses_jump_table, calls_back, runs_over_old_frames, hides_its_frame;

FRAME void called_back(long rounds)
{
	for (long round = 0; round < rounds; round++)
		AFTER_CALL();
}

/* Its calls go through a pointer, so nothing in them tells that they did not lead to the routines. */
static void (*volatile recurse)(int);

FRAME void decoy(int depth)
{
	if (depth)
		recurse(depth - 1);
	AFTER_CALL();
}

FRAME void run(const char *name, routine *kernel)
{
	prctl(PR_SET_NAME, name);
	FOR_SECONDS(SECONDS, 1)
	{
		decoy(100);
		kernel(ROUNDS);
	}
	prctl(PR_SET_NAME, "between");
	AFTER_CALL();
}

#define RUN(kernel) run(#kernel, kernel)

int main(void)
{
	recurse = decoy;
	RUN(uses_rbp_for_data);
	RUN(leaves_rbp);
	RUN(realigns_by_register);
	RUN(realigns_by_slot);
	RUN(has_several_exits);
	RUN(makes_tail_call);
	RUN(uses_jump_table);
	RUN(calls_back);
	RUN(runs_over_old_frames);
	RUN(hides_its_frame);
	return 0;
}
