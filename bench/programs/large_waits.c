/* Sleeps briefly and often, with a megabyte of stack in use. Prints its CPU time as a share of the time
 * taken. */
#include <stdio.h>
#include <time.h>
#include <unistd.h>

enum { NAPS = 3000, STACK_BYTES = 1 << 20, PAGE = 4096 };

static double seconds(clockid_t clock)
{
	struct timespec now;
	clock_gettime(clock, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

int main(void)
{
	volatile char buffer[STACK_BYTES];
	for (int i = 0; i < STACK_BYTES; i += PAGE)
		buffer[i] = 0;
	double start = seconds(CLOCK_MONOTONIC), used = seconds(CLOCK_THREAD_CPUTIME_ID);
	for (int i = 0; i < NAPS; i++)
		usleep(100);
	printf("%f\n", (seconds(CLOCK_THREAD_CPUTIME_ID) - used) / (seconds(CLOCK_MONOTONIC) - start));
	return buffer[0];
}
