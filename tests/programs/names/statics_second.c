/* It reaches the header by another path than statics_first.c does. */
#include "../names/burn.h"

void run_second(void);

static __attribute__((noinline)) void process(void)
{
	BURN_MS(40);
}

void run_second(void)
{
	process();
	shared_helper();
}
