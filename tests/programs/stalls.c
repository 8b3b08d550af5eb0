/*
 * stalls MAPPINGS exec|fork COMMAND...: stops its parent, the recorder, and fills its buffers: first with
 * samples and switches, and then with that many mappings. A sleeping thread ends and the command starts
 * before the recorder goes on.
 */
#define _GNU_SOURCE
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static pthread_barrier_t filled;

__attribute__((noipa)) static void *ends_unseen(void *unused)
{
	pthread_barrier_wait(&filled);
	return unused;
}

/* Each CPU has buffers of its own. */
static void stay_on_this_cpu(void)
{
	cpu_set_t cpus;
	CPU_ZERO(&cpus);
	CPU_SET(sched_getcpu(), &cpus);
	sched_setaffinity(0, sizeof cpus, &cpus);
}

static void fill_buffers(int mappings)
{
	while (clock() < CLOCKS_PER_SEC * 2 / 5)
		for (volatile int i = 0; i < 100000; i++)
			continue;
	for (int i = 0; i < 1000; i++)
		usleep(1);
	while (mappings--)
		munmap(mmap(NULL, 4096, PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 4096);
}

static void wake_recorder_after_exec(pid_t recorder)
{
	int exec[2];
	if (pipe2(exec, O_CLOEXEC) < 0 || fork() != 0)
		return;
	char byte;
	close(exec[1]);
	if (read(exec[0], &byte, 1) == 0)
		usleep(50000); /* for the libraries */
	kill(recorder, SIGCONT);
	_exit(0);
}

int main(int argc, char **argv)
{
	pid_t recorder = getppid();
	stay_on_this_cpu();
	pthread_t thread;
	pthread_barrier_init(&filled, NULL, 2);
	pthread_create(&thread, NULL, ends_unseen, NULL);
	usleep(20000);
	kill(recorder, SIGSTOP);
	fill_buffers(atoi(argv[1]));
	pthread_barrier_wait(&filled);
	pthread_join(thread, NULL);
	if (strcmp(argv[2], "fork") == 0 && fork() != 0)
		return wait(NULL) < 0;
	wake_recorder_after_exec(recorder);
	execv(argv[3], argv + 3);
	return 1;
}
