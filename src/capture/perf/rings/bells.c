#include "capture/perf/rings/bells.h"

#include <sys/mman.h>

#include "capture/events/event.h"

void bells_add(struct bells *bells, int32_t pid, const struct rings *rings)
{
	struct perf_event_attr attr = event_base_attr();
	attr.disabled = false;
	attr.inherit = pid >= 0;
	attr.comm = attr.watermark = true;
	attr.wakeup_watermark = 1;
	vec_foreach (ring, &rings->each) {
		AUTO(close) int fd = event_open(&attr, pid, (int)ring->cpu, 0);
		void *page = fd < 0 ? MAP_FAILED
				    : mmap(NULL, 2 * (size_t)getpagesize(), PROT_READ, MAP_SHARED, fd, 0);
		if (page != MAP_FAILED)
			vec_push(&bells->each, (struct ring){.fd = take_fd(&fd), .page = page});
	}
}

void bells_deinit(struct bells *bells)
{
	vec_foreach (bell, &bells->each) {
		munmap(bell->page, 2 * (size_t)getpagesize());
		close(bell->fd);
	}
	vec_deinit(&bells->each);
}
