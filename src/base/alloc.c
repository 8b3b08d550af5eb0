#include "base/alloc.h"

#include <malloc.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

enum { HEAP_RESERVE = 128 << 20, OWN_MAPPING_FROM = 4 << 20 };

static void (*failure_handler)(void) = abort;
/* The end of the heap that has been given the advice; NULL unless huge pages are preferred. */
static _Atomic(char *) advised_end;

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
	enum { FIRST_BLOCK = 512 << 10 };
	/* One heap for all threads, grown seldom by untouched memory and never trimmed, so that the advice
	 * stays. */
	mallopt(M_ARENA_MAX, 1);
	mallopt(M_MMAP_THRESHOLD, OWN_MAPPING_FROM);
	mallopt(M_TOP_PAD, HEAP_RESERVE);
	mallopt(M_TRIM_THRESHOLD, 2 * HEAP_RESERVE);
	advised_end = sbrk(0);
	free(xmalloc(FIRST_BLOCK));
}

static void ask_for_huge_pages(char *start, const char *end)
{
	start -= (uintptr_t)start % (uintptr_t)getpagesize();
	madvise(start, (size_t)(end - start), MADV_HUGEPAGE);
}

/* Fresh memory is where the heap has grown, or a block with a mapping of its own. All of such a mapping must
 * have the same advice, or realloc() cannot move it without copying. */
static void advise_fresh_memory(char *block, size_t size)
{
	char *start = advised_end, *end = sbrk(0);
	if (start < end && atomic_compare_exchange_strong(&advised_end, &start, end))
		ask_for_huge_pages(start, end);
	if (size >= OWN_MAPPING_FROM)
		ask_for_huge_pages(block, block + malloc_usable_size(block));
}

static void *checked(void *memory)
{
	if (!memory)
		alloc_failed();
	return memory;
}

static void *checked_block(void *block, size_t size)
{
	if (block && advised_end)
		advise_fresh_memory(block, size);
	return checked(block);
}

void *xmalloc(size_t size)
{
	return checked_block(malloc(size ? size : 1), size);
}

void *xcalloc(size_t count, size_t size)
{
	return checked_block(calloc(count ? count : 1, size), count * size);
}

void *xreallocarray(void *memory, size_t count, size_t size)
{
	return checked_block(reallocarray(memory, count ? count : 1, size), count * size);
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
