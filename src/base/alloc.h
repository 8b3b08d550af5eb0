/*
 * Allocation and scope cleanup.
 *
 * These allocators never return NULL: running out of memory calls the handler, which must not return.
 * Check a count that came from input against the bytes left before allocating for it.
 */
#pragma once

#include <stddef.h>
#include <stdlib.h>
#include <unistd.h>

#define ARRAY_LEN(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))
#define NEVER_NULL __attribute__((returns_nonnull, warn_unused_result))

/* SCOPED(x_deinit) struct x value = {0};     calls x_deinit(&value) at the end of the scope.
 * AUTO(x_destroy) struct x *pointer = NULL;  calls x_destroy(pointer); needs DEFINE_AUTO once. */
#define SCOPED(function) __attribute__((cleanup(function)))
#define AUTO(function) __attribute__((cleanup(function##_at_exit)))
#define DEFINE_AUTO(function, type)                                      \
	static inline void function##_at_exit(__typeof__(type) *pointer) \
	{                                                                \
		if (*pointer)                                            \
			function(*pointer);                              \
	}

/* Hands a pointer over, so that its scope no longer releases it. */
#define TAKE(pointer)                           \
	({                                      \
		__auto_type taken_ = (pointer); \
		(pointer) = NULL;               \
		taken_;                         \
	})

static inline void free_at_exit(void *pointer)
{
	void *memory;
	__builtin_memcpy(&memory, pointer, sizeof memory);
	free(memory);
}

/* AUTO(close) int fd = -1; */
static inline void close_at_exit(const int *fd)
{
	if (*fd >= 0)
		close(*fd);
}

static inline int take_fd(int *fd)
{
	int taken = *fd;
	*fd = -1;
	return taken;
}

void alloc_set_failure_handler(void (*handler)(void));
_Noreturn void alloc_failed(void);
/* Asks for huge pages under the heap. Loading a profile touches much fresh memory once, and without them a
 * quarter of its time goes to page faults. */
void alloc_prefer_huge_pages(void);
/* For large blocks that are freed and allocated again all the time, each of which would cost page faults. */
void alloc_keep_freed_memory(void);

/* libiberty, which demangles, has functions of these two names, so the linker knows ours by others. */
NEVER_NULL void *xmalloc(size_t size) __asm__("cairn_xmalloc");
NEVER_NULL void *xcalloc(size_t count, size_t size) __asm__("cairn_xcalloc");
NEVER_NULL void *xreallocarray(void *memory, size_t count, size_t size);
NEVER_NULL char *xstrdup(const char *text);
NEVER_NULL char *xstrndup(const char *text, size_t len);
NEVER_NULL PRINTF_LIKE(1) char *xasprintf(const char *format, ...);
