/*
 * known_shares SCENE: programs that are hard to sample, and whose true costs are known. Each divides its time
 * between `first` and `second`, and prints the CPU nanoseconds of those two, by the kernel's own clocks.
 */
#define _GNU_SOURCE
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define US 1000L
#define MS 1000000L
#define NOINLINE __attribute__((noinline))

enum { MANY_THREADS = 2000, PAGE = 4096 };

static struct costs {
	atomic_long first, second;
} * costs; /* shared with children */

static long now(clockid_t clock)
{
	struct timespec time;
	clock_gettime(clock, &time);
	return time.tv_sec * 1000 * MS + time.tv_nsec;
}

static void spin_until(clockid_t clock, long end)
{
	while (now(clock) < end)
		for (volatile int i = 0; i < 10000; i++)
			;
}

struct work {
	long cpu_ns;	  /* to spend, */
	long until;	  /* or the monotonic time at which to stop */
	long stack_bytes; /* that are in use meanwhile */
	int kernel_fd;	  /* unless 0, a file to read all the while */
};

static inline __attribute__((always_inline)) void do_work(struct work work, atomic_long *cost)
{
	long start = now(CLOCK_THREAD_CPUTIME_ID);
	volatile char buffer[work.stack_bytes + 1];
	for (long i = 0; i <= work.stack_bytes; i += PAGE)
		buffer[i] = 1;
	while (work.kernel_fd && now(CLOCK_THREAD_CPUTIME_ID) < start + work.cpu_ns)
		if (read(work.kernel_fd, (char *)buffer, work.stack_bytes) < 0)
			exit(EXIT_FAILURE);
	if (work.until)
		spin_until(CLOCK_MONOTONIC, work.until);
	else
		spin_until(CLOCK_THREAD_CPUTIME_ID, start + work.cpu_ns);
	*cost += now(CLOCK_THREAD_CPUTIME_ID) - start;
}

NOINLINE void first(struct work work)
{
	do_work(work, &costs->first);
}

NOINLINE void second(struct work work)
{
	do_work(work, &costs->second);
}

static void *short_job(void *unused)
{
	first((struct work){.cpu_ns = 400 * US});
	return unused;
}

static void short_threads(void)
{
	for (int i = 0; i < 800; i++) {
		pthread_t thread;
		pthread_create(&thread, NULL, short_job, NULL);
		pthread_join(thread, NULL);
	}
	second((struct work){.cpu_ns = 320 * MS});
}

static void short_processes(void)
{
	for (int i = 0; i < 600; i++) {
		if (fork() == 0) {
			short_job(NULL);
			_exit(EXIT_SUCCESS);
		}
		wait(NULL);
	}
	second((struct work){.cpu_ns = 240 * MS});
}

/* Giving the weight of skipped samples to the next large stack would give all of `second` to `first`. */
static void huge_stacks(void)
{
	for (int i = 0; i < 150; i++) {
		first((struct work){.cpu_ns = 1 * MS, .stack_bytes = 600 << 10});
		second((struct work){.cpu_ns = 3 * MS, .stack_bytes = 600 << 10});
		spin_until(CLOCK_THREAD_CPUTIME_ID, now(CLOCK_THREAD_CPUTIME_ID) + 2 * MS);
	}
}

/* Its cycle is exactly the period of 999 Hz. */
static void beat(void)
{
	const long cycle = 1000 * MS / 999;
	for (long end = now(CLOCK_THREAD_CPUTIME_ID) + 700 * MS; now(CLOCK_THREAD_CPUTIME_ID) < end;) {
		long start = now(CLOCK_MONOTONIC) / cycle * cycle;
		first((struct work){.until = start + cycle / 2});
		second((struct work){.until = start + cycle});
	}
}

static void kernel_time(void)
{
	first((struct work){
		.cpu_ns = 400 * MS, .stack_bytes = 32 << 10, .kernel_fd = open("/dev/urandom", O_RDONLY)});
	second((struct work){.cpu_ns = 100 * MS});
}

static pthread_barrier_t all_started;

static void *crowded_job(void *index)
{
	pthread_barrier_wait(&all_started);
	((long)index % 4 ? second : first)((struct work){.cpu_ns = 1100 * US});
	return NULL;
}

/* All of them can run at once, so each gets a thousandth of a CPU, and so does the recorder. */
static void many_threads(void)
{
	static pthread_t threads[MANY_THREADS];
	pthread_barrier_init(&all_started, NULL, MANY_THREADS);
	for (long i = 0; i < MANY_THREADS; i++)
		if (pthread_create(&threads[i], NULL, crowded_job, (void *)i) != 0)
			exit(EXIT_FAILURE);
	for (long i = 0; i < MANY_THREADS; i++)
		pthread_join(threads[i], NULL);
}

static const struct scene {
	const char *name;
	void (*run)(void);
} scenes[] = {{"short_threads", short_threads}, {"short_processes", short_processes},
	      {"huge_stacks", huge_stacks},	{"beat", beat},
	      {"kernel_time", kernel_time},	{"many_threads", many_threads}};

int main(int argc, char **argv)
{
	costs = mmap(NULL, sizeof *costs, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	for (size_t i = 0; i < sizeof scenes / sizeof *scenes; i++)
		if (argc == 2 && strcmp(argv[1], scenes[i].name) == 0)
			scenes[i].run();
	printf("%ld %ld\n", (long)costs->first, (long)costs->second);
	return costs->first ? EXIT_SUCCESS : EXIT_FAILURE;
}
