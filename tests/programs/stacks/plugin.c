/* A library or program whose one busy function is called NAME. PADDING sets the size of its frame. */
#include <stdlib.h>

#include "spin.h"

FRAME void NAME(double seconds)
{
	volatile char padding[PADDING];
	padding[0] = 0;
	SPIN(seconds);
}

void run(double seconds)
{
	NAME(seconds);
	AFTER_CALL();
}

int main(int argc, char **argv)
{
	run(argc > 1 ? atof(argv[1]) : 0.05);
	return 0;
}
