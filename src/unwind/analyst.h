/* What the unwinder asks about code without unwind tables. */
#pragma once

#include "unwind/cpu.h"
#include "unwind/obstacle.h"

/* That the call before a return address has led to some code. */
enum call_evidence {
	CALL_IMPOSSIBLE,
	CALL_UNLIKELY, /* it left the module, and only a tail call could have come back to that code */
	CALL_POSSIBLE,
	CALL_CERTAIN
};

struct derivation_request {
	const struct cpu *cpu;
	uint32_t site;
	bool is_in_call;
	bool has_failed_tables; /* they lead nowhere, or need a frame pointer that the sample lacks */
};

struct derivation {
	struct rule rule;
	/* If the rule fails. Compiled code that leaves its caller's frame pointer in place would hide that
	 * caller, but generated code mostly keeps one. */
	bool trusts_frame_pointer;
};

struct analyst {
	void *context;
	struct derivation (*derive)(void *context, struct derivation_request request);
	enum call_evidence (*check_call)(void *context, uint32_t caller_site, uint32_t callee_site);
};
