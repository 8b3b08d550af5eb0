/*
 * C++'s new and delete, by their mangled names.
 *
 * Those of a C++ library call malloc() and free(), so they are only passed through, as the last thing that
 * the wrapper does. Those of jemalloc, tcmalloc and mimalloc do not, and are counted here. Nothing is held
 * during the call, so std::bad_alloc may fly through.
 */
#include "capture/heap/preload/next.h"
#include "capture/heap/preload/sampler.h"

/* Every variant has at most two further arguments, in registers: a size, an alignment, or std::nothrow. */
#define NEW(name, symbol)                                                                                \
	EXPORTED void *name(size_t size, size_t second, size_t third) __asm__(symbol);                   \
	void *name(size_t size, size_t second, size_t third)                                             \
	{                                                                                                \
		DEFINE_NEXT(next, symbol);                                                               \
		__typeof__(name) *function = next_function(&next);                                       \
		return next.is_allocators ? note_allocation(function(size, second, third), size, CALLER) \
					  : function(size, second, third);                               \
	}

#define DELETE(name, symbol)                                                          \
	EXPORTED void name(void *block, size_t second, size_t third) __asm__(symbol); \
	void name(void *block, size_t second, size_t third)                           \
	{                                                                             \
		DEFINE_NEXT(next, symbol);                                            \
		__typeof__(name) *function = next_function(&next);                    \
		if (next.is_allocators)                                               \
			note_free(block);                                             \
		function(block, second, third);                                       \
	}

#define NOTHROW "RKSt9nothrow_t"
#define ALIGNED "St11align_val_t"

#define OPERATORS(form, new, delete)                                    \
	NEW(new_##form, new)                                            \
	NEW(new_##form##_nothrow, new NOTHROW)                          \
	NEW(new_##form##_aligned, new ALIGNED)                          \
	NEW(new_##form##_aligned_nothrow, new ALIGNED NOTHROW)          \
	DELETE(delete_##form, delete)                                   \
	DELETE(delete_##form##_nothrow, delete NOTHROW)                 \
	DELETE(delete_##form##_aligned, delete ALIGNED)                 \
	DELETE(delete_##form##_aligned_nothrow, delete ALIGNED NOTHROW) \
	DELETE(delete_##form##_sized, delete "m")                       \
	DELETE(delete_##form##_sized_aligned, delete "m" ALIGNED)

OPERATORS(object, "_Znwm", "_ZdlPv")
OPERATORS(array, "_Znam", "_ZdaPv")
