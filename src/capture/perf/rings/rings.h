/* A set of perf rings: one for each CPU, sized to the locked memory that is left. */
#pragma once

#include "base/strbuf.h"
#include "resolve/perf/perf_records.h"

struct ring {
	int fd; /* of an idle event that only owns the ring */
	uint32_t cpu;
	struct perf_event_mmap_page *page;
	struct ring_copy *newest_copy; /* atomic; this and the next are for ring_reading.h */
	uint64_t passed_on;	       /* the records before this position have been */
};

struct rings {
	VEC(struct ring) each; /* in the order of the CPUs given */
	size_t bytes;	       /* of data in each */
};

enum ring_load { RINGS_FOR_TASKS, RINGS_FOR_SWITCHES, RINGS_FOR_STACKS };

/* A perf or BPF ring's size is a power of two: the largest that is not above `wanted`, within two others. */
size_t ring_size_between(size_t wanted, size_t least, size_t most);

struct error *rings_init(struct rings *rings, const id_vec *cpus, enum ring_load load);
/* For the records of tasks, in the memory that `larger` has left. It stays empty if that is too little. */
struct error *rings_init_beside(struct rings *rings, const id_vec *cpus, const struct rings *larger);
void rings_deinit(struct rings *rings);
/* How much of a stack the kernel should copy, so that a ring holds enough samples. */
uint32_t rings_copy_bytes(const struct rings *rings);
