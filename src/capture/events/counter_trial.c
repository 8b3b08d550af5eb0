#include "capture/events/counter_trial.h"

#include <sys/mman.h>
#include <sys/syscall.h>

#include "base/clock.h"
#include "base/vec.h"

#define TRIAL_PERIOD 100000
#define TRIAL_CPU_NS (30 * NS_PER_MS)

static struct perf_event_mmap_page *open_trial(struct perf_event_attr attr)
{
	attr.disabled = attr.freq = attr.exclude_user = false;
	attr.sample_period = TRIAL_PERIOD;
	AUTO(close) int fd = (int)syscall(SYS_perf_event_open, &attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
	void *page =
		fd < 0 ? MAP_FAILED : mmap(NULL, 2 * (size_t)getpagesize(), PROT_READ, MAP_SHARED, fd, 0);
	return page == MAP_FAILED ? NULL : page;
}

static void spin_in_user_space(void)
{
	for (volatile int i = 0; i < TRIAL_PERIOD; i++)
		;
}

bool cycle_counters_fire(const struct perf_event_attr *attrs, size_t count)
{
	AUTO_VEC VEC(struct perf_event_mmap_page *) pages = {0};
	for (size_t i = 0; i < count; i++) {
		struct perf_event_mmap_page *page = open_trial(attrs[i]);
		if (page)
			vec_push(&pages, page);
	}
	bool fired = pages.len < count;
	int64_t deadline = clock_ns(CLOCK_THREAD_CPUTIME_ID) + TRIAL_CPU_NS;
	while (!fired && clock_ns(CLOCK_THREAD_CPUTIME_ID) < deadline) {
		spin_in_user_space();
		vec_foreach (page, &pages)
			fired |= __atomic_load_n(&(*page)->data_head, __ATOMIC_RELAXED) > 0;
	}
	vec_foreach (page, &pages)
		munmap(*page, 2 * (size_t)getpagesize());
	return fired;
}
