/*
 * service THREADS [churn]: a process to attach to. It starts sleeping threads and says "ready". Then for each
 * byte of its input it makes a known number of page faults in an old thread, a new thread and a new process,
 * slowly if the byte is s, and says "done". With churn, threads are still being started while the profiler
 * attaches.
 */
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PAGES = 20, PAGE_BYTES = 4096 };

static atomic_int is_churning;
static int request;

__attribute__((noipa)) static void touch(volatile char *page)
{
	*page = 1;
}

static void make_faults(void)
{
	char *memory =
		mmap(NULL, PAGES * PAGE_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	for (int page = 0; page < PAGES; page++) {
		touch(memory + page * PAGE_BYTES);
		if (request == 's')
			usleep(2000);
	}
	munmap(memory, PAGES * PAGE_BYTES);
}

__attribute__((noipa)) static void *new_thread(void *unused)
{
	make_faults();
	return unused;
}

__attribute__((noipa)) static void new_process(void)
{
	make_faults();
	_exit(0);
}

__attribute__((noipa)) static void *sleep_throughout(void *unused)
{
	pause();
	return unused;
}

/* Each thread starts the next and waits for it, so the last one descends from threads of every age. */
static void *churn(void *unused)
{
	if (!is_churning)
		return new_thread(unused);
	pthread_t next;
	pthread_attr_t small;
	pthread_attr_init(&small);
	pthread_attr_setstacksize(&small, 64 << 10);
	usleep(500);
	while (pthread_create(&next, &small, churn, NULL) != 0)
		usleep(1000);
	pthread_join(next, NULL);
	return unused;
}

int main(int argc, char **argv)
{
	pthread_t thread;
	for (int i = 0; i < atoi(argv[1]); i++)
		pthread_create(&thread, NULL, sleep_throughout, NULL);
	is_churning = argc > 2;
	if (is_churning)
		pthread_create(&thread, NULL, churn, NULL);
	setlinebuf(stdout);
	for (puts("ready"); (request = getchar()) != EOF; puts("done")) {
		make_faults();
		if (!atomic_exchange(&is_churning, 0))
			pthread_create(&thread, NULL, new_thread, NULL);
		pthread_join(thread, NULL);
		if (fork() == 0)
			new_process();
		wait(NULL);
	}
	return 0;
}
