/* The C functions that the library stands in front of. docs/heap.md lists them. */
#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "capture/heap/preload/next.h"
#include "capture/heap/preload/sampler.h"

#define NEXT(name)                                               \
	({                                                       \
		DEFINE_NEXT(next_##name, #name);                 \
		(__typeof__(name) *)next_function(&next_##name); \
	})

EXPORTED void *malloc(size_t size)
{
	return note_allocation(NEXT(malloc)(size), size, CALLER);
}

EXPORTED void free(void *block)
{
	note_free(block);
	NEXT(free)(block);
}

EXPORTED void *calloc(size_t count, size_t size)
{
	return note_allocation(NEXT(calloc)(count, size), count * size, CALLER);
}

EXPORTED void *realloc(void *old, size_t size)
{
	uint64_t id = forget_block(old);
	void *block = NEXT(realloc)(old, size);
	if (id)
		settle_old_block(old, id, block || !size);
	return note_allocation(block, size, CALLER);
}

/* Some allocators' own would call realloc(), and some would not. This jumps to whichever the program has. */
EXPORTED void *reallocarray(void *old, size_t count, size_t size)
{
	if (!__builtin_mul_overflow(count, size, &size))
		return realloc(old, size);
	errno = ENOMEM;
	return NULL;
}

EXPORTED int posix_memalign(void **block, size_t alignment, size_t size)
{
	int failure = NEXT(posix_memalign)(block, alignment, size);
	note_allocation(failure ? NULL : *block, size, CALLER);
	return failure;
}

EXPORTED void *aligned_alloc(size_t alignment, size_t size)
{
	return note_allocation(NEXT(aligned_alloc)(alignment, size), size, CALLER);
}

EXPORTED void *memalign(size_t alignment, size_t size)
{
	return note_allocation(NEXT(memalign)(alignment, size), size, CALLER);
}

EXPORTED void *valloc(size_t size)
{
	return note_allocation(NEXT(valloc)(size), size, CALLER);
}

EXPORTED void *pvalloc(size_t size)
{
	return note_allocation(NEXT(pvalloc)(size), size, CALLER);
}

/* libc's own call malloc(), but mimalloc has others. */
EXPORTED char *strdup(const char *text)
{
	DEFINE_NEXT(next, "strdup");
	__typeof__(strdup) *function = next_function(&next);
	return next.is_allocators ? note_allocation(function(text), strlen(text) + 1, CALLER)
				  : function(text);
}

EXPORTED char *strndup(const char *text, size_t most)
{
	DEFINE_NEXT(next, "strndup");
	__typeof__(strndup) *function = next_function(&next);
	return next.is_allocators ? note_allocation(function(text, most), strnlen(text, most) + 1, CALLER)
				  : function(text, most);
}

/* Address space that cannot be written, as runtimes reserve it, is no memory. */
static void *note_mmap(void *start, size_t size, int protection, int flags, const void *caller)
{
	bool is_memory = flags & MAP_ANONYMOUS && protection & PROT_WRITE;
	if (start != MAP_FAILED && (is_memory || flags & MAP_FIXED))
		note_mapping((struct heap_event){.kind = is_memory ? HEAP_MAP : HEAP_UNMAP,
						 .id = (uintptr_t)start,
						 .size = size},
			     caller);
	return start;
}

EXPORTED void *mmap(void *hint, size_t size, int protection, int flags, int fd, off_t offset)
{
	return note_mmap(NEXT(mmap)(hint, size, protection, flags, fd, offset), size, protection, flags,
			 CALLER);
}

EXPORTED void *mmap64(void *hint, size_t size, int protection, int flags, int fd, off64_t offset)
	__attribute__((alias("mmap")));

EXPORTED int munmap(void *start, size_t size)
{
	note_mapping((struct heap_event){.kind = HEAP_UNMAP, .id = (uintptr_t)start, .size = size}, CALLER);
	return NEXT(munmap)(start, size);
}

EXPORTED void *mremap(void *old, size_t old_size, size_t size, int flags, ...)
{
	va_list rest;
	va_start(rest, flags);
	void *wanted = flags & (MREMAP_FIXED | MREMAP_DONTUNMAP) ? va_arg(rest, void *) : NULL;
	va_end(rest);
	void *start = NEXT(mremap)(old, old_size, size, flags, wanted);
	if (start != MAP_FAILED)
		note_mapping((struct heap_event){.kind = HEAP_REMAP,
						 .id = (uintptr_t)start,
						 .size = size,
						 .old_id = (uintptr_t)old,
						 .old_size = old_size},
			     CALLER);
	return start;
}

EXPORTED int dlclose(void *handle)
{
	int failure = NEXT(dlclose)(handle);
	next_forget_plugins();
	return failure;
}
