/* busy_for SECONDS: uses that much CPU time in one function, and prints the nanoseconds that the kernel
 * counted. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static long long cpu_time(void)
{
	struct timespec now;
	clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
	return now.tv_sec * 1000000000LL + now.tv_nsec;
}

__attribute__((noinline)) static void keep_busy(double seconds)
{
	while ((double)cpu_time() < seconds * 1e9)
		for (volatile int i = 0; i < 1000000; i++)
			continue;
}

int main(int argc, char **argv)
{
	keep_busy(argc > 1 ? atof(argv[1]) : 1);
	printf("%lld\n", cpu_time());
	return 0;
}
