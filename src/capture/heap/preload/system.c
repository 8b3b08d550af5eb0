#include "capture/heap/preload/system.h"

#include <sys/mman.h>

static int (*fast_clock)(clockid_t clock, struct timespec *time);

/* A forked child finds it 0. */
static struct {
	_Alignas(LARGEST_PAGE) int32_t pid;
} process;
static bool notices_forks;

void system_init(void *vdso_clock)
{
	fast_clock = vdso_clock;
	notices_forks = SYSTEM(madvise, &process, sizeof process, MADV_WIPEONFORK) == 0;
}

uint64_t now_ns(void)
{
	struct timespec now = {0};
	if (!fast_clock || fast_clock(CLOCK_MONOTONIC, &now) != 0)
		SYSTEM(clock_gettime, CLOCK_MONOTONIC, &now);
	return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

/* A child of vfork() borrows its parent's memory, and so may well borrow its ids. */
struct thread_ids own_ids(void)
{
	static PER_THREAD struct thread_ids ids;
	if (!notices_forks || !process.pid)
		process.pid = (int32_t)SYSTEM(getpid);
	if (ids.pid != process.pid)
		ids = (struct thread_ids){process.pid, (int32_t)SYSTEM(gettid)};
	return ids;
}
