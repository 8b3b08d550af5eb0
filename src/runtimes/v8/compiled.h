/* The machine code that V8 has generated in one process, of any tier. */
#pragma once

#include "runtimes/common/way_out.h"
#include "runtimes/v8/owners.h"

struct v8_inlining {
	uint32_t function;
	struct v8_position call;
};

struct v8_code {
	uint64_t holder; /* the object that the instructions are in */
	uint64_t start, end, identity;
	struct tenure tenure;
	bool is_javascript; /* and not, say, a regular expression */
	uint32_t function;  /* NO_ID if it is unknown */
	v8_position_vec positions;
	VEC(struct v8_inlining) inlinings;
	struct ways_out ways;
};

/* Zero-initialized is empty. */
struct v8_codes {
	VEC(struct v8_code *) all;
	struct map by_holder, by_pc;
	struct map barren_pages; /* the second in which nothing was found there */
	uint64_t holder_map;
};

void v8_codes_deinit(struct v8_codes *codes);

/* NULL if there is none. It stays where it is, but the next call may change it. The hints are those of
 * v8_function_of_bytecode(). */
struct v8_code *v8_codes_find(struct v8_codes *codes, struct v8_functions *functions, uint64_t address,
			      const uint64_t hints[V8_HINTS]);
/* With the calls that are inlined at this address. The code must have a function. */
uint32_t v8_code_frame(struct v8_code *code, struct v8_functions *functions, uint64_t address);
