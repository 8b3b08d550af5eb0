/* What leads to where in a program's code. Without symbols, this is how its functions are found. */
#pragma once

#include "unwind/flow/program.h"

#define MAX_FUNCTION_BYTES (1 << 20)

enum reference_kind { REFERENCE_CALL, REFERENCE_ADDRESS, REFERENCE_POINTER, REFERENCE_JUMP };

struct reference {
	uint64_t target, source; /* a pointer in the data has no source */
	enum reference_kind kind;
	bool is_entry; /* it is likely to be called, and not a label */
};

typedef VEC(struct reference) reference_vec;

/* Reads through all the code, up to MAX_SWEPT_BYTES. Gives one reference to each target, ascending, of the
 * first kind that it has. Only targets that nothing falls into are listed. */
void references_find(struct program *program, reference_vec *references);
/* The nearest address up to this one at which a function seems to start, within code that has neither unwind
 * tables nor symbols with a size; or 0. */
uint64_t references_function_start(const reference_vec *references, struct program *program,
				   uint64_t address);
