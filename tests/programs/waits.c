/* Waits in known places, and prints how many nanoseconds each took: in two sleeps, and for a contended mutex.
 */
#include <pthread.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t held;

static long now(void)
{
	struct timespec time;
	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000000L + time.tv_nsec;
}

__attribute__((noipa)) static void one_long_sleep(void)
{
	long start = now();
	usleep(900000);
	printf("one_long_sleep %ld\n", now() - start);
}

__attribute__((noipa)) static void many_short_sleeps(void)
{
	long start = now();
	for (int i = 0; i < 20; i++)
		usleep(15000);
	printf("many_short_sleeps %ld\n", now() - start);
}

__attribute__((noipa)) static void wait_for_mutex(void)
{
	long start = now();
	pthread_mutex_lock(&mutex);
	printf("wait_for_mutex %ld\n", now() - start);
}

static void *contend(void *unused)
{
	pthread_barrier_wait(&held);
	wait_for_mutex();
	many_short_sleeps();
	return unused;
}

int main(void)
{
	pthread_t thread;
	pthread_barrier_init(&held, NULL, 2);
	pthread_create(&thread, NULL, contend, NULL);
	pthread_mutex_lock(&mutex);
	pthread_barrier_wait(&held);
	one_long_sleep();
	pthread_mutex_unlock(&mutex);
	return pthread_join(thread, NULL);
}
