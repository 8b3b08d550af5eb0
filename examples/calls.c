/* Known call counts, for tracing: four threads each call mid() N times, and mid() calls leaf() three times.
 */
#include <pthread.h>
#include <stdlib.h>

enum { THREADS = 4 };

static long rounds;

__attribute__((noinline)) static void leaf(int steps)
{
	for (volatile int i = 0; i < steps; i++)
		continue;
}

__attribute__((noinline)) static void mid(void)
{
	leaf(10);
	leaf(20);
	leaf(200);
}

static void *worker(void *unused)
{
	for (long i = 0; i < rounds; i++)
		mid();
	return unused;
}

int main(int argc, char **argv)
{
	rounds = argc > 1 ? strtol(argv[1], NULL, 10) : 192;
	pthread_t threads[THREADS];
	for (int i = 0; i < THREADS; i++)
		pthread_create(&threads[i], NULL, worker, NULL);
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
	return 0;
}
