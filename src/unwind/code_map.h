/* What the unwinder is told about the code of a process. */
#pragma once

#include "unwind/analyst.h"
#include "unwind/runtime_step.h"

struct code {
	uint32_t site; /* the map's own name for the address, which is all that the unwinder gives back */
	struct rule rule;
};

struct code_map {
	/* False if no code is mapped at the address; `site` is still set. */
	bool (*find)(void *context, uint64_t address, struct code *code);
	void *context;
	/* Not 0. Two maps of one generation must agree wherever both have code. */
	uint32_t generation;
	/* For the frames to whose code `find` gave RULE_RUNTIME. */
	enum step_result (*step)(void *context, struct runtime_step *step);
	/* For those with RULE_NONE. */
	struct analyst analyst;
};
