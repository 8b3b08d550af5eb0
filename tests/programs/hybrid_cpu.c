/*
 * Preloaded, this makes any machine look hybrid. The PMUs' files come from the folder $PMU_FOLDER. Both kinds
 * of core have cycles, only cpu_core has the other events, and cpu-clock stands in for them all.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define REAL_FOLDER "/sys/bus/event_source/devices"

enum { ATOM_TYPE = 10 };

int open(const char *path, int flags, ...)
{
	va_list args;
	va_start(args, flags);
	mode_t mode = va_arg(args, mode_t);
	va_end(args);
	char moved[PATH_MAX];
	if (strncmp(path, REAL_FOLDER, strlen(REAL_FOLDER)) == 0) {
		snprintf(moved, sizeof moved, "%s%s", getenv("PMU_FOLDER"), path + strlen(REAL_FOLDER));
		path = moved;
	}
	return openat(AT_FDCWD, path, flags, mode);
}

long syscall(long number, ...)
{
	long words[6];
	va_list args;
	va_start(args, number);
	for (int i = 0; i < 6; i++)
		words[i] = va_arg(args, long);
	va_end(args);
	struct perf_event_attr attr;
	if (number == SYS_perf_event_open) {
		attr = *(struct perf_event_attr *)words[0];
		words[0] = (long)&attr;
		if (attr.config >> PERF_PMU_TYPE_SHIFT == ATOM_TYPE &&
		    (attr.config & PERF_HW_EVENT_MASK) != PERF_COUNT_HW_CPU_CYCLES) {
			errno = ENOENT;
			return -1;
		}
		if (attr.type == PERF_TYPE_HARDWARE || attr.type == PERF_TYPE_RAW) {
			attr.type = PERF_TYPE_SOFTWARE;
			attr.config = PERF_COUNT_SW_CPU_CLOCK;
		}
	}
	__typeof__(syscall) *real = dlsym(RTLD_NEXT, "syscall");
	return real(number, words[0], words[1], words[2], words[3], words[4], words[5]);
}
