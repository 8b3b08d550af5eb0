/* Scenes that build for 32-bit x86 and with musl too. The thread is named after the one that runs. */
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "spin.h"

#define SECONDS 0.04
#define KERNEL_SECONDS 0.12 /* an ordinary user gets a sixth of the samples of a scene in the kernel */

static volatile long sink, bytes = 100;

#define IN_SCENE(name, ...)                    \
	do {                                   \
		prctl(PR_SET_NAME, name);      \
		__VA_ARGS__;                   \
		prctl(PR_SET_NAME, "between"); \
		AFTER_CALL();                  \
	} while (0)

FRAME int compare(const void *left, const void *right)
{
	unsigned a = *(const unsigned *)left % 1009, b = *(const unsigned *)right % 1009;
	return (a > b) - (a < b);
}

FRAME void sorting(void)
{
	static unsigned numbers[2000];
	IN_SCENE(
		"sorting", FOR_SECONDS(SECONDS, 1) {
			for (unsigned i = 0; i < 2000; i++)
				numbers[i] = i * 2654435761U;
			qsort(numbers, 2000, sizeof *numbers, compare);
		});
}

FRAME void system_calls(void)
{
	IN_SCENE("system_calls", FOR_SECONDS(KERNEL_SECONDS, 1000) getppid());
}

FRAME void reading_clock(void)
{
	struct timespec now;
	IN_SCENE("reading_clock", FOR_SECONDS(SECONDS, 1000) clock_gettime(CLOCK_MONOTONIC, &now));
}

FRAME void spin(const char *name)
{
	IN_SCENE(name, SPIN(SECONDS));
}

FRAME void realigned(void)
{
	_Alignas(64) volatile char aligned[64];
	volatile char sized[bytes];
	aligned[0] = sized[0] = 1;
	spin("realigned");
	sink += aligned[0] + sized[0];
}

FRAME void handler(int number)
{
	spin(number == SIGUSR1 ? "plain_signal" : "info_signal");
	AFTER_CALL();
}

FRAME void signalled(int number, int flags)
{
	sigaction(number, &(struct sigaction){.sa_handler = handler, .sa_flags = flags}, NULL);
	raise(number);
	AFTER_CALL();
}

static void do_nothing(int number)
{
	sink = number;
}

/* Much of its time is in sigreturn, which is the last instruction of its trampoline. */
FRAME void returning(int flags)
{
	sigaction(SIGHUP, &(struct sigaction){.sa_handler = do_nothing, .sa_flags = flags}, NULL);
	IN_SCENE("returning", FOR_SECONDS(KERNEL_SECONDS, 100) raise(SIGHUP));
}

FRAME void *thread_entry(void *unused)
{
	spin("in_thread");
	AFTER_CALL();
	return unused;
}

/* It never returns, so only its entry shows where its caller is. */
FRAME _Noreturn void finish(void)
{
	spin("never_returns");
	exit(0);
}

int main(void)
{
	sorting();
	system_calls();
	reading_clock();
	realigned();
	signalled(SIGUSR1, 0);
	signalled(SIGUSR2, SA_SIGINFO);
	pthread_t thread;
	pthread_create(&thread, NULL, thread_entry, NULL);
	pthread_join(thread, NULL);
	returning(0);
	returning(SA_SIGINFO);
	finish();
}
