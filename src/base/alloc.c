#include "base/alloc.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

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
