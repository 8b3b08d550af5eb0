/* allocations THREADS MILLIONS: small blocks, allocated and freed as fast as can be. */
#include <pthread.h>
#include <stdlib.h>

enum { LIVE_BLOCKS = 1000, MOST_THREADS = 1024 };

static long rounds;

static void *allocate(void *unused)
{
	void *volatile blocks[LIVE_BLOCKS] = {0};
	for (long i = 0; i < rounds; i++) {
		free(blocks[i % LIVE_BLOCKS]);
		blocks[i % LIVE_BLOCKS] = malloc(16 + i % 13 * 8);
	}
	return unused;
}

int main(int count, char **words)
{
	long wanted = count > 1 ? strtol(words[1], NULL, 10) : 1;
	rounds = (long)((count > 2 ? strtod(words[2], NULL) : 10) * 1e6);
	pthread_t threads[MOST_THREADS];
	int started = 0;
	while (started < wanted && started < MOST_THREADS)
		pthread_create(&threads[started++], NULL, allocate, NULL);
	while (started)
		pthread_join(threads[--started], NULL);
	return 0;
}
