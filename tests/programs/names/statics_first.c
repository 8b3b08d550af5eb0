/* With statics_second.c: two static functions of one name. */
#include "burn.h"

void run_second(void);

static __attribute__((noinline)) void process(void)
{
	BURN_MS(120);
}

int main(void)
{
	process();
	shared_helper();
	run_second();
	return 0;
}
