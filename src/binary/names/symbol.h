/* What every source of names answers: binaries, the kernel and JIT compilers. */
#pragma once

#include "base/str.h"

/* Every string is "" when unknown, never NULL, and lasts as long as its source. */
struct symbol_frame {
	const char *name;	  /* demangled, with its parameter list */
	const char *linkage_name; /* the same wherever the function turns up; "" if `name` is all it has */
	const char *file;	  /* where it was executing, or calling the next frame */
	const char *declared_file;
	uint32_t line, declared_line;
	uint16_t declared_column;
	bool is_local; /* only its declaration tells it from others of its name */
};

struct symbol_query {
	/* The question. Leave the rest zero. */
	uint64_t address; /* for a caller, within the call instruction */
	int64_t time;	  /* of the sample, or NO_TIME; only generated code depends on it */

	/* Outermost first; all but the first are inlined. None if the address has no name. */
	const struct symbol_frame *frames;
	size_t frame_count;
	/* Without a name: where its function starts according to the unwind tables, or 0 if they do not say.
	 */
	uint64_t function_start;
	/* Where the code is made of several modules, as the kernel is: the one that holds the address. */
	struct str module, module_build_id;
};
