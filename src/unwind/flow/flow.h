/*
 * Unwind rules from the instructions themselves, for code that has no tables.
 *
 * The analysis follows the stack pointer, its copies and the saved registers along every path through a
 * function, as far as a CPU's decoder describes them (unwind/instruction.h). It never looks at a stack. One
 * pass gives the rules of a whole function, and they are kept. Use a flow from one thread at a time.
 */
#pragma once

#include "unwind/analyst.h"
#include "unwind/flow/program.h"

struct flow_analysis;

/* Takes the program over. If `avoids_frame_pointer`, its rules count from the stack pointer wherever they
 * can. */
NEVER_NULL struct flow_analysis *flow_create(struct program program, bool avoids_frame_pointer);
void flow_destroy(struct flow_analysis *flow);
DEFINE_AUTO(flow_destroy, struct flow_analysis *)

/* The address is that of an instruction, or if `is_in_call`, of the last byte of a call. Gives a RULE_NONE
 * with the obstacle if nothing can be proved. What the rule points to lasts as long as `flow`. */
struct rule flow_rule(struct flow_analysis *flow, uint64_t address, bool is_in_call);
/* What the CPU knows of a runtime whose code has given `failure`, or else that. */
struct rule flow_rule_in_runtime(struct flow_analysis *flow, uint64_t address, bool is_generated,
				 struct rule failure);
/* Whether an earlier answer has brought the rule for this address too. */
bool flow_has_rule(const struct flow_analysis *flow, uint64_t address);

/* Whether a call ends at `return_address` that can lead to `callee`. That is 0 for code in another module. */
enum call_evidence flow_check_call(struct flow_analysis *flow, uint64_t return_address, uint64_t callee);
