/*
 * The definitions that the library's wrappers stand in front of.
 *
 * dlsym() would allocate, change what dlerror() says, and miss a C++ library that only a plugin has loaded.
 * So this reads the symbol tables of the loaded objects, in the loader's order.
 */
#pragma once

#include "capture/heap/preload/system.h"

/* Each wrapper has one, in a section that makes them an array. */
struct next {
	const char *name;
	void *function;
	bool is_allocators; /* an allocator other than libc's defines it, and does not go through malloc() */
	bool is_from_plugin;
	unsigned long long missing_at; /* how many objects had been loaded when nothing defined it */
};

#define DEFINE_NEXT(variable, symbol)                                                            \
	static struct next variable __attribute__((section("cairn_next"), used, aligned(8))) = { \
		.name = (symbol), .missing_at = -1ULL}

/* NULL if nothing defines it. */
void *next_find(struct next *next);

static inline void *next_function(struct next *next)
{
	void *function = __atomic_load_n(&next->function, __ATOMIC_ACQUIRE);
	return __builtin_expect(function != NULL, 1) ? function : next_find(next);
}

/* Finds all that are there when the program starts. */
void next_find_all(void);
/* After a library is unloaded. */
void next_forget_plugins(void);

/* Whether the program's own file defines malloc(), which then never gets here. */
bool program_has_own_allocator(void);
/* Whether the code is an allocator's or this library's. What they ask for is counted already. */
bool is_allocator_code(const void *address);
/* The first definition in any object, or NULL. */
void *find_symbol(const char *name);
