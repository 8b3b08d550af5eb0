/* What becomes of a call: whether it comes back, and which code it can reach without a further call. */
#pragma once

#include "unwind/analyst.h"
#include "unwind/flow/program.h"
#include "unwind/flow/rows.h"

enum return_kind { RETURNS_PERHAPS, RETURNS_NEVER, RETURNS_SURELY };

struct callee {
	enum return_kind returns;
	uint16_t popped; /* bytes of arguments that it takes off the stack */
};

struct reach {
	bool is_open; /* it jumps to where only the running program knows */
	struct rows code;
};

/* Zero-initialized is empty. */
struct callees {
	struct map answers;
	VEC(struct callee) all;
	struct map reach_ids;
	VEC(struct reach) reaches;
};

void callees_deinit(struct callees *callees);

/* About the call at `address`. The code after one that never returns is often another function's. */
struct callee callees_ask(struct callees *callees, struct program *program, uint64_t address,
			  const struct instruction *call);
/* Whether a call to `entry` can be running `address`, after tail calls too. */
enum call_evidence callees_reach(struct callees *callees, struct program *program, uint64_t entry,
				 uint64_t address);
