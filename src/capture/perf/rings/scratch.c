#include "capture/perf/rings/scratch.h"

#include <sys/mman.h>
#include <sys/param.h>

#define ONE_PIECE (UINT64_C(1) << 32)

void scratch_init(struct scratch *scratch, uint32_t size)
{
	char *bytes =
		mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	*scratch = bytes == MAP_FAILED ? (struct scratch){0} : (struct scratch){bytes, size, 0};
}

void scratch_deinit(struct scratch *scratch)
{
	if (scratch->bytes)
		munmap(scratch->bytes, scratch->size);
}

static bool change_state(struct scratch *scratch, uint64_t *from, uint64_t to)
{
	return __atomic_compare_exchange_n(&scratch->state, from, to, true, __ATOMIC_ACQ_REL,
					   __ATOMIC_RELAXED);
}

void *scratch_take(struct scratch *scratch, size_t size)
{
	size = roundup(size, sizeof(max_align_t));
	uint64_t state = __atomic_load_n(&scratch->state, __ATOMIC_RELAXED);
	do
		if (size > scratch->size - (uint32_t)state)
			return NULL;
	while (!change_state(scratch, &state, state + ONE_PIECE + size));
	return scratch->bytes + (uint32_t)state;
}

bool scratch_give_back(struct scratch *scratch, const void *piece)
{
	if ((uintptr_t)piece - (uintptr_t)scratch->bytes >= scratch->size)
		return false;
	uint64_t state = __atomic_load_n(&scratch->state, __ATOMIC_RELAXED);
	while (!change_state(scratch, &state, state < 2 * ONE_PIECE ? 0 : state - ONE_PIECE))
		;
	return true;
}
