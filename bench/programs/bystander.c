/* Does a fixed amount of arithmetic. Prints the seconds that this takes. */
#include <stdio.h>
#include <time.h>

static double seconds(void)
{
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

int main(void)
{
	double start = seconds();
	unsigned long state = 1;
	for (long i = 0; i < 400000000; i++)
		state = state * 6364136223846793005 + 1;
	printf("%f\n", seconds() - start);
	return !state;
}
