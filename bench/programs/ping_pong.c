/* Two processes pass a byte back and forth on one CPU. Prints the seconds that this takes. */
#define _GNU_SOURCE
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { ROUND_TRIPS = 150000 };

static double seconds(void)
{
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void pass_bytes(int from, int to)
{
	char byte;
	for (int i = 0; i < ROUND_TRIPS; i++)
		if (read(from, &byte, 1) != 1 || write(to, &byte, 1) != 1)
			exit(EXIT_FAILURE);
}

int main(void)
{
	cpu_set_t one = {0};
	CPU_SET(sched_getcpu(), &one);
	int there[2], back[2];
	if (sched_setaffinity(0, sizeof one, &one) < 0 || pipe(there) < 0 || pipe(back) < 0 ||
	    write(there[1], "", 1) != 1)
		return EXIT_FAILURE;
	if (fork() == 0) {
		pass_bytes(there[0], back[1]);
		return EXIT_SUCCESS;
	}
	double start = seconds();
	pass_bytes(back[0], there[1]);
	printf("%f\n", seconds() - start);
	return EXIT_SUCCESS;
}
