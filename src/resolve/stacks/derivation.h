/* Answers the unwinder about sites without unwind tables, from their instructions, and keeps count of those
 * at which stacks still end. Zero-initialized but for `modules` is ready. */
#pragma once

#include "resolve/modules/modules.h"

struct dead_end {
	uint32_t site;
	enum obstacle obstacle;
	uint64_t stacks;
};

struct derivations {
	struct modules *modules;
	int32_t tid; /* of the sample that is being unwound */
	int64_t time;

	struct map checked_calls; /* by caller and callee site: an enum call_evidence */
	struct map dead_end_ids;  /* by site */
	VEC(struct dead_end) dead_ends;
};

void derivations_deinit(struct derivations *derivations);

struct analyst derivations_analyst(struct derivations *derivations);
/* Whether the call at one site can have led to the other, by tail calls too. */
enum call_evidence derivations_check_call(struct derivations *derivations, uint32_t caller, uint32_t callee);

void derivations_count_dead_end(struct derivations *derivations, uint32_t site, enum obstacle obstacle);
