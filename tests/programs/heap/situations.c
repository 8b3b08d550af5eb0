/* Allocates in the situation that its argument names. tests/e2e/test_heap_situations.py has the figures. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#define CASE __attribute__((noinline, noclone)) static
enum { THREADS = 4, BLOCKS = 2000 };

static char **arguments;

/* Keeps the compiler from removing an allocation, and its call from becoming a jump. */
static inline void *keep(void *block)
{
	__asm__ volatile("" : "+r"(block) : : "memory");
	return block;
}

CASE void leak(int count, size_t size)
{
	while (count--)
		keep(malloc(size));
}

CASE void churn(long count, size_t size)
{
	while (count--)
		free(keep(malloc(size)));
}

/* Tells the test where it is, and waits for its line. */
static void meet(const char *word)
{
	char answer;
	if (dprintf(STDOUT_FILENO, "%s\n", word) < 0 || read(STDIN_FILENO, &answer, 1) < 0)
		abort();
}

__attribute__((constructor)) static void before_main(void)
{
	keep(malloc(123));
}

static void *blocks[THREADS][BLOCKS];
static pthread_barrier_t all_made;

CASE void *trade(void *number)
{
	size_t own = (size_t)number;
	for (int i = 0; i < BLOCKS; i++)
		blocks[own][i] = keep(malloc(100));
	pthread_barrier_wait(&all_made);
	for (int i = 1; i < BLOCKS; i++)
		free(blocks[(own + 1) % THREADS][i]);
	return NULL;
}

/* The first thread ends before the others do. */
CASE void threads(void)
{
	pthread_t thread;
	pthread_barrier_init(&all_made, NULL, THREADS);
	for (size_t i = 0; i < THREADS; i++)
		pthread_create(&thread, NULL, trade, (void *)i);
	pthread_exit(NULL);
}

CASE void in_child(void)
{
	keep(malloc(2000));
}

CASE void forks(void)
{
	void *parents = keep(malloc(1 << 20));
	for (int i = 0; i < 3; i++) {
		if (fork() == 0) {
			free(parents);
			in_child();
			leak(1, 1 << 20);
			_exit(0);
		}
		wait(NULL);
	}
}

CASE void execs(void)
{
	keep(malloc(5000));
	execl(arguments[0], arguments[0], "closes", NULL);
}

CASE void closes(void)
{
	for (int fd = 0; fd < 1024; fd++)
		close(fd);
	leak(10, 1000);
}

CASE void loads(void)
{
	for (int i = 0; i < 2; i++) {
		void *plugin = dlopen(arguments[2], RTLD_NOW);
		((void (*)(void))dlsym(plugin, "leak_in_plugin"))();
		dlclose(plugin);
	}
}

CASE void handler(int number)
{
	keep(malloc(1000 + (number == SIGUSR2)));
}

CASE void signals(void)
{
	static char stack[1 << 17];
	sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
	sigaction(SIGUSR1, &(struct sigaction){.sa_handler = handler}, NULL);
	sigaction(SIGUSR2, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_ONSTACK}, NULL);
	raise(SIGUSR1);
	raise(SIGUSR2);
	keep(stack);
}

CASE void in_fiber(void)
{
	keep(malloc(3000));
}

CASE void fibers(void)
{
	static char stack[1 << 16];
	ucontext_t outer, fiber;
	getcontext(&fiber);
	fiber.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
	fiber.uc_link = &outer;
	makecontext(&fiber, in_fiber, 0);
	swapcontext(&outer, &fiber);
}

static void *churn_for_ever(void *unused)
{
	for (;;)
		churn(1, 64);
	return unused;
}

/* The other threads are likely to die in the middle of a sample, and the parent goes on after them. */
CASE void killed(void)
{
	pthread_t thread;
	if (fork() == 0) {
		for (int i = 0; i < THREADS; i++)
			pthread_create(&thread, NULL, churn_for_ever, NULL);
		leak(500, 1000);
		kill(getpid(), SIGKILL);
	}
	wait(NULL);
	churn(40000, 100);
	leak(500, 1000);
	kill(getpid(), SIGKILL);
}

/* Far more than the ring holds happens between the two meetings. */
CASE void floods(void)
{
	enum { COUNT = 300000 };
	static void *kept[COUNT];
	for (int i = 0; i < COUNT; i++)
		kept[i] = keep(malloc(16));
	meet("filled");
	for (int i = 0; i < COUNT; i++)
		free(kept[i]);
	churn(1000, 100);
	meet("freed");
	leak(1, 777);
}

CASE void waits(void)
{
	void *earlier = keep(malloc(9999));
	meet("waiting");
	free(earlier);
	leak(100, 1000);
	churn(100, 500);
}

CASE void tiny(void)
{
	for (int i = 0; i < 300000; i++)
		free(keep(malloc(8)));
}

CASE void huge(void)
{
	for (int i = 0; i < 20; i++)
		free(keep(malloc(3 << 20)));
}

CASE void mixes(void)
{
	for (int i = 0; i < 20000; i++) {
		churn(5, 1000);
		leak(1, 100 + 10 * (i % 200));
	}
	huge();
	tiny();
}

CASE void churns(void)
{
	churn(100000, 8);
}

static void burn(void)
{
	for (clock_t end = clock() + CLOCKS_PER_SEC / 50; clock() < end;)
		continue;
}

CASE void *hold(void)
{
	return keep(malloc(4000));
}

CASE void phases(void)
{
	burn();
	void *held = hold();
	churn(1, 3000);
	burn();
	leak(1, 2000);
	burn();
	free(held);
	burn();
}

int main(int count, char **words)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} situations[] = {{"threads", threads}, {"forks", forks},     {"execs", execs},	  {"closes", closes},
			  {"loads", loads},	{"signals", signals}, {"fibers", fibers}, {"killed", killed},
			  {"floods", floods},	{"waits", waits},     {"mixes", mixes},	  {"phases", phases},
			  {"churns", churns}};
	arguments = words;
	for (size_t i = 0; count > 1 && i < sizeof situations / sizeof *situations; i++)
		if (strcmp(words[1], situations[i].name) == 0)
			situations[i].run();
	return 0;
}
