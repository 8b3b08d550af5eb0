/* A thread's user registers and stack at the moment of a sample: what the unwinder starts from. */
#pragma once

#include "base/str.h"

/* One readable piece of a thread's stack. What lies between pieces is a hole. */
struct stack_piece {
	uint64_t address;
	struct str bytes;
};

#define SNAPSHOT_REGISTERS 34
/* Where a snapshot keeps the length of scalable vectors, whose own DWARF number is far above the rest. */
#define VECTOR_LENGTH_REGISTER 33

/* Where the goroutine has stopped for which a thread runs on Go's system stack. Both are 0 if there is none.
 */
struct goroutine {
	bool is_known;
	uint64_t pc, sp;
};

struct snapshot {
	uint64_t pc;
	uint64_t registers[SNAPSHOT_REGISTERS]; /* by DWARF number */
	uint64_t known;				/* bit n: registers[n] is valid */
	const struct stack_piece *pieces;	/* in any order, but found fastest when ascending */
	size_t piece_count;
	struct goroutine goroutine;
	bool is_32_bit; /* the registers are still numbered as on the kernel's CPU */
	bool may_join;	/* if the copy runs out, try to complete the stack from the live process */
	bool is_costly; /* to copy, so the thread's next ones may be cut short and need joining */
};
