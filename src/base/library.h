/* Libraries that are loaded on first use, since linking them would slow every start of Cairn. */
#pragma once

#include <stddef.h>

#include "base/error.h"

struct library_function {
	const char *name;
	size_t offset;	      /* of its pointer in the caller's struct */
	void (*linked)(void); /* the function itself, in a portable build that has it */
};

/* A row for a library that the portable build links, since a static program can load none. */
#if CAIRN_PORTABLE
#define LINKED_FUNCTION(symbol, type, member)                           \
	{                                                               \
#symbol, offsetof(type, member), (void (*)(void))symbol \
	}
#else
#define LINKED_FUNCTION(symbol, type, member) LOADED_FUNCTION(symbol, type, member)
#endif
/* A row for a library that the portable build does without. */
#define LOADED_FUNCTION(symbol, type, member)         \
	{                                             \
#symbol, offsetof(type, member), NULL \
	}

/* Fills `pointers` from the library, which stays loaded until the process ends. */
struct error *library_load(const char *soname, const struct library_function *functions, size_t count,
			   void *pointers);
