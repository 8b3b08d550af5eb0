/*
 * The functions that jemalloc, tcmalloc and mimalloc have beside the standard ones.
 *
 * A program may call one only because it finds it defined, which it now always is. So where no allocator has
 * it, the standard function stands in.
 */
#include <stdlib.h>
#include <string.h>

#include "capture/heap/preload/next.h"
#include "capture/heap/preload/sampler.h"

enum { MALLOCX_ALIGNMENT_BITS = 0x3f, MALLOCX_ZERO = 0x40 };

#define WRAPPER(type, name, parameters)  \
	EXPORTED type name parameters;   \
	DEFINE_NEXT(next_##name, #name); \
	type name parameters
#define FUNCTION(name) ((__typeof__(name) *)next_function(&next_##name))

#define ALLOCATES(name, parameters, arguments, size, stand_in)                                  \
	WRAPPER(void *, name, parameters)                                                       \
	{                                                                                       \
		__auto_type function = FUNCTION(name);                                          \
		return function ? note_allocation(function arguments, size, CALLER) : stand_in; \
	}

#define REALLOCATES(name, parameters, arguments)                   \
	WRAPPER(void *, name, parameters)                          \
	{                                                          \
		__auto_type function = FUNCTION(name);             \
		if (!function)                                     \
			return realloc(old, size);                 \
		uint64_t id = forget_block(old);                   \
		void *block = function arguments;                  \
		if (id)                                            \
			settle_old_block(old, id, block || !size); \
		return note_allocation(block, size, CALLER);       \
	}

#define FREES(name, parameters, arguments)                   \
	WRAPPER(void, name, parameters)                      \
	{                                                    \
		__auto_type function = FUNCTION(name);       \
		note_free(block);                            \
		function ? function arguments : free(block); \
	}

static void *standard_mallocx(size_t size, int flags)
{
	size_t alignment = (size_t)1 << (flags & MALLOCX_ALIGNMENT_BITS);
	void *block = NULL;
	if (posix_memalign(&block, alignment < sizeof block ? sizeof block : alignment, size) != 0)
		return NULL;
	return flags & MALLOCX_ZERO ? memset(block, 0, size) : block;
}

// clang-format off
ALLOCATES(mallocx, (size_t size, int flags), (size, flags), size, note_allocation(standard_mallocx(size, flags), size, CALLER))
REALLOCATES(rallocx, (void *old, size_t size, int flags), (old, size, flags))
FREES(dallocx, (void *block, int flags), (block, flags))
FREES(sdallocx, (void *block, size_t size, int flags), (block, size, flags))

ALLOCATES(tc_malloc, (size_t size), (size), size, malloc(size))
ALLOCATES(tc_calloc, (size_t count, size_t size), (count, size), count * size, calloc(count, size))
REALLOCATES(tc_realloc, (void *old, size_t size), (old, size))
FREES(tc_free, (void *block), (block))
FREES(tc_free_sized, (void *block, size_t size), (block, size))

ALLOCATES(mi_malloc, (size_t size), (size), size, malloc(size))
ALLOCATES(mi_zalloc, (size_t size), (size), size, calloc(1, size))
ALLOCATES(mi_calloc, (size_t count, size_t size), (count, size), count * size, calloc(count, size))
ALLOCATES(mi_malloc_aligned, (size_t size, size_t alignment), (size, alignment), size, aligned_alloc(alignment, size))
REALLOCATES(mi_realloc, (void *old, size_t size), (old, size))
FREES(mi_free, (void *block), (block))

/* These two are C23's. */
FREES(free_sized, (void *block, size_t size), (block, size))
FREES(free_aligned_sized, (void *block, size_t alignment, size_t size), (block, alignment, size))
// clang-format on
