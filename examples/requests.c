/* A service that is fine on average. Of its 200 requests, one rebuilds an index and one waits for a flush. */
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#define NAMED __attribute__((noipa))

static volatile unsigned long sink;

static double seconds(clockid_t clock)
{
	struct timespec now;
	clock_gettime(clock, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static inline __attribute__((always_inline)) void burn(double cpu_seconds)
{
	for (double end = seconds(CLOCK_THREAD_CPUTIME_ID) + cpu_seconds;
	     seconds(CLOCK_THREAD_CPUTIME_ID) < end;)
		for (int i = 0; i < 20000; i++)
			sink = sink * 3 + 1;
}

NAMED void parse(void)
{
	burn(0.0005);
}

NAMED void rebuild_index(void)
{
	burn(0.08);
}

NAMED void wait_for_flush(void)
{
	usleep(120000);
	sink++;
}

NAMED void handle(int request)
{
	parse();
	if (request == 70)
		rebuild_index();
	if (request == 140)
		wait_for_flush();
	sink++;
}

int main(void)
{
	for (int request = 0; request < 200; request++) {
		if (request == 140)
			printf("%.6f\n", seconds(CLOCK_REALTIME));
		handle(request);
	}
}
