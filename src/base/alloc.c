#include "base/alloc.h"

#include <malloc.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

static void (*failure_handler)(void) = abort;

void alloc_set_failure_handler(void (*handler)(void))
{
	failure_handler = handler;
}

_Noreturn void alloc_failed(void)
{
	failure_handler();
	abort();
}

void alloc_keep_freed_memory(void)
{
	mallopt(M_MMAP_THRESHOLD, 4 << 20);
	mallopt(M_TRIM_THRESHOLD, 16 << 20);
}

void alloc_prefer_huge_pages(void)
{
	enum { HEAP_RESERVE = 128 << 20, OWN_MAPPING_FROM = 4 << 20, FIRST_BLOCK = 512 << 10 };
	/* One heap for all threads, grown once by untouched memory and never trimmed, so that the advice
	 * stays. */
	mallopt(M_ARENA_MAX, 1);
	mallopt(M_MMAP_THRESHOLD, OWN_MAPPING_FROM);
	mallopt(M_TOP_PAD, HEAP_RESERVE);
	mallopt(M_TRIM_THRESHOLD, 2 * HEAP_RESERVE);
	char *start = sbrk(0);
	void *volatile block = malloc(FIRST_BLOCK);
	free(block);
	madvise(start, (size_t)((char *)sbrk(0) - start), MADV_HUGEPAGE);
}

static void *checked(void *memory)
{
	if (!memory)
		alloc_failed();
	return memory;
}

void *xmalloc(size_t size)
{
	return checked(malloc(size ? size : 1));
}

void *xcalloc(size_t count, size_t size)
{
	return checked(calloc(count ? count : 1, size));
}

void *xreallocarray(void *memory, size_t count, size_t size)
{
	return checked(reallocarray(memory, count ? count : 1, size));
}

char *xstrdup(const char *text)
{
	return checked(strdup(text));
}

char *xstrndup(const char *text, size_t len)
{
	return checked(strndup(len ? text : "", len));
}

char *xasprintf(const char *format, ...)
{
	va_list args;
	va_start(args, format);
	char *text = NULL;
	if (vasprintf(&text, format, args) < 0)
		alloc_failed();
	va_end(args);
	return text;
}
