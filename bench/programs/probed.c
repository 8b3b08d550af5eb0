/* Prints the nanoseconds that a call of `probed` takes, over as many calls as the argument says. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static volatile long sink;

__attribute__((noipa)) void inner(void)
{
	sink++;
}

__attribute__((noipa)) long probed(long value)
{
	inner();
	return value + sink;
}

static double cpu_ns(void)
{
	struct timespec now;
	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

int main(int count, char **arguments)
{
	long calls = count > 1 ? atol(arguments[1]) : 1;
	double start = cpu_ns();
	for (long i = 0; i < calls; i++)
		probed(i);
	printf("%.0f ns a call\n", (cpu_ns() - start) / (double)calls);
}
