/*
 * Preloaded, this makes the machine look like another. $UNAME_RELEASE and $UNAME_VERSION replace the
 * kernel's, and with $DEAD_COUNTERS hardware events open but never count, as under some hypervisors.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

int uname(struct utsname *names)
{
	__typeof__(uname) *real = dlsym(RTLD_NEXT, "uname");
	int result = real(names);
	if (getenv("UNAME_RELEASE") && getenv("UNAME_VERSION")) {
		snprintf(names->release, sizeof names->release, "%s", getenv("UNAME_RELEASE"));
		snprintf(names->version, sizeof names->version, "%s", getenv("UNAME_VERSION"));
	}
	return result;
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
	if (number == SYS_perf_event_open && getenv("DEAD_COUNTERS")) {
		attr = *(struct perf_event_attr *)words[0];
		words[0] = (long)&attr;
		if (attr.type == PERF_TYPE_HARDWARE) {
			attr.type = PERF_TYPE_SOFTWARE;
			attr.config = PERF_COUNT_SW_DUMMY;
		}
	}
	__typeof__(syscall) *real = dlsym(RTLD_NEXT, "syscall");
	return real(number, words[0], words[1], words[2], words[3], words[4], words[5]);
}
