/* The methods of one JVM: their names, and the lines of their bytecodes. */
#pragma once

#include "base/map.h"
#include "runtimes/common/tenure.h"
#include "runtimes/hotspot/layout.h"

#define JAVA_MODULE STR("[java]")

struct java_line {
	uint32_t bci, line; /* the first is the index of a bytecode */
};

/* What changes if the method is unloaded, and another takes its address. */
struct java_identity {
	uint64_t const_method, pool, class_name, name_hash;
};

struct java_method {
	uint32_t predecessor; /* the index of the one that had its address before, or NO_ID */
	struct java_identity identity;
	struct tenure tenure;
	uint32_t function;
	uint64_t bytecodes;
	uint32_t code_size;
	VEC(struct java_line) lines;
};

struct java_methods {
	struct runtime_process *process;
	const struct hotspot_layout *layout;
	unsigned version;
	VEC(struct java_method) all;
	struct map by_address;
};

void java_methods_deinit(struct java_methods *methods);

/* NULL unless a Method is, or last was, at this address. It is valid until the next call. The tenure of one
 * that has been unloaded ends at the last look, since it may have had a successor that has gone too. */
const struct java_method *java_methods_find(struct java_methods *methods, uint64_t address);
/* The one that had its address before, or NULL. */
const struct java_method *java_method_before(const struct java_methods *methods,
					     const struct java_method *method);
/* An index outside the method stands for its entry. */
uint32_t java_method_frame(struct java_methods *methods, const struct java_method *method, uint64_t bci,
			   uint32_t inlined_into);

/* Whether a frame at this bytecode can be the method's. A native one has none to go by. */
static inline bool java_method_has(const struct java_method *method, uint64_t bytecode)
{
	return !method->code_size || bytecode - method->bytecodes < method->code_size;
}

/* Reads a number of HotSpot's compressed streams at `*at`, and moves on. */
uint32_t java_read_number(struct java_methods *methods, uint64_t *at);
