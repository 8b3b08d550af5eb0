/* The methods of one JVM: their names, and the lines of their bytecodes. */
#pragma once

#include "base/map.h"
#include "runtimes/hotspot/layout.h"

#define JAVA_MODULE STR("[java]")

struct java_line {
	uint32_t bci, line; /* the first is the index of a bytecode */
};

/* What changes if the method is unloaded, and another takes its address. */
struct java_identity {
	uint64_t const_method, holder, class_name, name_hash;
};

struct java_method {
	uint32_t predecessor; /* the index of the one that had its address before, or NO_ID */
	struct java_identity identity;
	int64_t checked_at;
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

/* NULL unless a Method is, or last was, at this address. It is valid until the next call. */
const struct java_method *java_methods_find(struct java_methods *methods, uint64_t address);
/* The method or its predecessor, whichever a frame at this bytecode belongs to; NULL if neither. */
const struct java_method *java_method_running(const struct java_methods *methods,
					      const struct java_method *method, uint64_t bytecode);
/* An index outside the method stands for its entry. */
uint32_t java_method_frame(struct java_methods *methods, const struct java_method *method, uint64_t bci,
			   uint32_t inlined_into);

/* Reads a number of HotSpot's compressed streams at `*at`, and moves on. */
uint32_t java_read_number(struct java_methods *methods, uint64_t *at);
