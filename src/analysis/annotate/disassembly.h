/* Machine code as text, through Capstone. */
#pragma once

#include "base/arena.h"
#include "binary/elf/image.h"

struct instruction {
	uint64_t address, end;
	uint64_t target; /* of a direct call or jump; else 0 */
	const char *text;
};

typedef VEC(struct instruction) instruction_vec;

/* Appends the instructions from `start` up to `end`. Their texts go in the arena. Fails for a CPU that it
 * does not know, and in a build without Capstone. */
struct error *disassemble(struct image *image, uint64_t start, uint64_t end, struct arena *texts,
			  instruction_vec *instructions);
