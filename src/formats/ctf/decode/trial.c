#include "formats/ctf/decode/trial.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdint.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/wait.h>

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

static void watch_memory(uint64_t bytes)
{
	most_kib = peak_kib() + (long)(bytes >> 10);
	sigaction(SIGPROF, &(struct sigaction){.sa_handler = check_memory, .sa_flags = SA_RESTART}, NULL);
	sigset_t none;
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	setitimer(ITIMER_PROF, &(struct itimerval){{0, CHECK_EVERY_US}, {0, CHECK_EVERY_US}}, NULL);
}

static void silence_library(void)
{
	dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
}

struct error *trial_open(const char *folder, struct error *(*open)(void *context), void *context)
{
	pid_t child = fork();
	if (child < 0)
		return error_errno("cannot start a process");
	if (child == 0) {
		silence_library();
		watch_memory(allowance(folder));
		error_destroy(open(context));
		_exit(EXIT_SUCCESS);
	}
	int status = 0;
	TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
	return status ? error_new("libbabeltrace2 failed: the metadata or the size of a packet is damaged")
		      : NULL;
}
