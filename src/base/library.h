/* Libraries that are loaded on first use, since linking them would slow every start of Cairn. */
#pragma once

#include "base/error.h"

struct library_function {
	const char *name;
	size_t offset; /* of its pointer in the caller's struct */
};

/* Fills `pointers` from the library, which stays loaded until the process ends. */
struct error *library_load(const char *soname, const struct library_function *functions, size_t count,
			   void *pointers);
