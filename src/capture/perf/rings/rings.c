#include "capture/perf/rings/rings.h"

#include <errno.h>
#include <linux/capability.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/resource.h>

#include "capture/events/event.h"
#include "capture/host/permissions.h"
#include "capture/host/system.h"

enum {
	LEAST_RING_BYTES = 64 << 10,
	ALL_RINGS_BYTES = 256 << 20,
	MOST_COPY_BYTES = 65528, /* a record's size has 16 bits */
	LEAST_COPY_BYTES = 8192,
	LEAST_COPIES_IN_RING = 16,
	SPARE_PAGES = 4, /* a header for each of two rings, and a bell */
};

static const size_t wanted_bytes[] = {
	[RINGS_FOR_TASKS] = 1 << 20, [RINGS_FOR_SWITCHES] = 4 << 20, [RINGS_FOR_STACKS] = 16 << 20};

size_t ring_size_between(size_t wanted, size_t least, size_t most)
{
	while (most > wanted && most > least)
		most /= 2;
	return most;
}

/* A user may lock perf_event_mlock_kb for each CPU, and beyond that each process its own limit. */
static size_t budget_for_each(size_t cpus)
{
	struct rlimit limit;
	if (has_capability(CAP_IPC_LOCK) || getrlimit(RLIMIT_MEMLOCK, &limit) < 0)
		return ALL_RINGS_BYTES / cpus;
	size_t allowance = read_number("/proc/sys/kernel/perf_event_mlock_kb", 0) * 1024;
	return allowance + MIN(limit.rlim_cur, ALL_RINGS_BYTES) / cpus;
}

static void close_rings(struct rings *rings)
{
	vec_foreach (ring, &rings->each) {
		munmap(ring->page, getpagesize() + rings->bytes);
		close(ring->fd);
	}
	rings->each.len = 0;
}

/* Leaves `too_large` set, and no error, if smaller rings might fit. */
static struct error *open_rings(struct rings *rings, const id_vec *cpus, bool *too_large)
{
	struct perf_event_attr attr = event_base_attr();
	attr.watermark = true;
	attr.wakeup_watermark = rings->bytes / 4;
	*too_large = false;
	vec_foreach (cpu, cpus) {
		AUTO(close) int fd = event_open(&attr, 0, (int)*cpu, 0);
		if (fd < 0)
			return error_errno("cannot open a perf event on CPU %u", *cpu);
		void *page =
			mmap(NULL, getpagesize() + rings->bytes, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
		if (page == MAP_FAILED) {
			*too_large = errno == EPERM || errno == ENOMEM;
			return *too_large ? NULL : error_errno("cannot map a perf ring");
		}
		vec_push(&rings->each, (struct ring){.fd = take_fd(&fd), .cpu = *cpu, .page = page});
	}
	return NULL;
}

/* Opens none if even the smallest do not fit. The user's other recordings may hold part of the budget. */
static struct error *open_largest(struct rings *rings, const id_vec *cpus, size_t budget, enum ring_load load)
{
	*rings = (struct rings){.bytes = ring_size_between(budget, LEAST_RING_BYTES, wanted_bytes[load])};
	for (bool too_large; rings->bytes >= LEAST_RING_BYTES; rings->bytes /= 2) {
		TRY(open_rings(rings, cpus, &too_large));
		if (!too_large)
			break;
		close_rings(rings);
	}
	return NULL;
}

struct error *rings_init(struct rings *rings, const id_vec *cpus, enum ring_load load)
{
	TRY(open_largest(rings, cpus, budget_for_each(cpus->len), load));
	if (rings->each.len)
		return NULL;
	return error_new("too little locked memory is left for the sample buffers; raise 'ulimit -l', or:\n"
			 "  sudo sysctl kernel.perf_event_mlock_kb=8196");
}

struct error *rings_init_beside(struct rings *rings, const id_vec *cpus, const struct rings *larger)
{
	size_t budget = budget_for_each(cpus->len), taken = larger->bytes + SPARE_PAGES * getpagesize();
	*rings = (struct rings){0};
	return budget < taken + LEAST_RING_BYTES ? NULL
						 : open_largest(rings, cpus, budget - taken, RINGS_FOR_TASKS);
}

void rings_deinit(struct rings *rings)
{
	close_rings(rings);
	vec_deinit(&rings->each);
}

uint32_t rings_copy_bytes(const struct rings *rings)
{
	return MAX(LEAST_COPY_BYTES, MIN(rings->bytes / LEAST_COPIES_IN_RING, MOST_COPY_BYTES));
}
