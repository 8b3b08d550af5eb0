/* Sleeps under three functions, once it has said so. Build it with frame pointers. */
#include <poll.h>
#include <stdio.h>

#include "spin.h"

FRAME void inner(void)
{
	volatile char pad[100] = {0};
	puts("ready");
	fflush(stdout);
	pad[1] = (char)poll(NULL, 0, pad[0] - 1);
}

FRAME void middle(int bytes)
{
	volatile char sized[bytes];
	sized[0] = 1;
	inner();
	sized[1] = sized[0];
}

FRAME void outer(int bytes)
{
	middle(bytes);
	AFTER_CALL();
}

int main(int argc, char **argv)
{
	outer(100 * argc);
	return !argv;
}
