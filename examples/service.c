/* service REQUESTS: serves that many, by default for about a minute. A second thread keeps refreshing the
 * cache, and holds its lock while it waits for a database. */
#define _GNU_SOURCE
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#define NAMED __attribute__((noipa))

static pthread_mutex_t cache_lock = PTHREAD_MUTEX_INITIALIZER;
static unsigned long cache;
static volatile unsigned long page;

NAMED void query_database(void)
{
	usleep(30000);
	cache++;
}

NAMED void refresh_cache(void)
{
	pthread_mutex_lock(&cache_lock);
	query_database();
	pthread_mutex_unlock(&cache_lock);
}

NAMED unsigned long look_up(void)
{
	pthread_mutex_lock(&cache_lock);
	unsigned long value = cache;
	pthread_mutex_unlock(&cache_lock);
	return value;
}

NAMED void render_page(unsigned long value)
{
	for (int i = 0; i < 1000000; i++)
		value = value * value + 1;
	page = value;
}

static void *refresher(void *unused)
{
	pthread_setname_np(pthread_self(), "refresher");
	for (;;) {
		refresh_cache();
		usleep(20000);
	}
	return unused;
}

int main(int argc, char **argv)
{
	pthread_t thread;
	pthread_create(&thread, NULL, refresher, NULL);
	for (long left = argc > 1 ? atol(argv[1]) : 20000; left > 0; left--)
		render_page(look_up());
	return 0;
}
