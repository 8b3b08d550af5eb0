#include "formats/ctf/decode/memory_watch.h"

#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <unistd.h>

/* The index takes under 100 bytes for a packet, which is rarely smaller than that. */
enum { LEAST_BYTES = 32 << 20, PER_METADATA_BYTE = 1000, PER_STREAM_BYTE = 2, PER_FILE = 64 << 10 };
enum { CHECK_EVERY_US = 20000 };

static long most_kib;

static uint64_t allowance(const char *folder)
{
	uint64_t bytes = LEAST_BYTES;
	DIR *listing = opendir(folder);
	if (!listing)
		return bytes;
	struct stat status;
	for (const struct dirent *entry; (entry = readdir(listing));)
		if (fstatat(dirfd(listing), entry->d_name, &status, 0) == 0)
			bytes += PER_FILE + (uint64_t)status.st_size * (strcmp(entry->d_name, "metadata") == 0
										? PER_METADATA_BYTE
										: PER_STREAM_BYTE);
	closedir(listing);
	return bytes;
}

static long peak_kib(void)
{
	struct rusage usage = {0};
	getrusage(RUSAGE_SELF, &usage);
	return usage.ru_maxrss;
}

/* A limit set with setrlimit() would make GLib fail at some random place, and rule out the sanitizers. */
static void check_memory(int signal_number)
{
	(void)signal_number;
	if (peak_kib() > most_kib)
		_exit(EXIT_FAILURE);
}

void memory_watch_start(const char *folder)
{
	most_kib = peak_kib() + (long)(allowance(folder) >> 10);
	sigaction(SIGPROF, &(struct sigaction){.sa_handler = check_memory, .sa_flags = SA_RESTART}, NULL);
	sigset_t none;
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	setitimer(ITIMER_PROF, &(struct itimerval){{0, CHECK_EVERY_US}, {0, CHECK_EVERY_US}}, NULL);
}

void memory_watch_stop(void)
{
	setitimer(ITIMER_PROF, &(struct itimerval){0}, NULL);
}
