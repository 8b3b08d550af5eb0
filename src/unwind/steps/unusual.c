#include "unwind/steps/unusual.h"

#include "unwind/steps/by_pointer.h"

static enum stack_end step_by_runtime(struct unwinder *unwinder, const struct code_map *map)
{
	struct machine *machine = &unwinder->machine;
	struct runtime_step step = {
		.machine = machine, .is_stopped = unwinder->is_stopped, .site = vec_last(&unwinder->sites)};
	enum step_result result = map->step(map->context, &step);
	vec_last(&unwinder->sites) = step.site;
	if (result == STEP_DECLINED)
		return counted(unwinder, BY_POINTER, step_by_pointer(unwinder, END_NO_RULE, map));
	if (result != STEP_TAKEN)
		return result == STEP_FAILED ? END_NO_RULE : end_for(unwinder, OUTCOME_UNREADABLE);
	enum stack_end end =
		enter_caller(unwinder, step.pc, (struct frame_place){step.sp, step.return_slot}, false, map);
	if (end != KEEP_GOING)
		return end;
	if (step.frame_pointer_slot)
		machine->saved_at[0] = step.frame_pointer_slot;
	return counted(unwinder, BY_RULE, KEEP_GOING);
}

static bool is_new_thread(struct machine *machine)
{
	uint64_t result;
	return machine_register(machine, machine->cpu->result, &result) == OUTCOME_OK && result == 0;
}

static bool wants_more_memory(enum stack_end end)
{
	return end == END_COPY_EXHAUSTED || end == END_UNREADABLE;
}

/* A rule that was derived is followed only to a call that can have led here. */
static enum stack_end step_by_derived(struct unwinder *unwinder, struct rule derived,
				      const struct code_map *map)
{
	struct rule given = unwinder->rule;
	unwinder->rule = derived;
	unwinder->needed = CALL_UNLIKELY;
	enum stack_end end = derived.kind == RULE_OFFSETS ? step_by_offsets(unwinder, map)
							  : step_by_expressions(unwinder, map);
	unwinder->needed = CALL_IMPOSSIBLE;
	if (end != KEEP_GOING) {
		unwinder->rule = given;
		unwinder->obstacle = end == END_BAD_RULE ? OBSTACLE_NO_REGISTER : OBSTACLE_NOT_CALLED;
	}
	return counted(unwinder, derived.is_derived ? BY_INSTRUCTIONS : BY_RULE, end);
}

static struct derivation derive(struct unwinder *unwinder, bool has_failed_tables, const struct code_map *map)
{
	struct derivation_request request = {unwinder->machine.cpu, vec_last(&unwinder->sites),
					     !unwinder->is_stopped, has_failed_tables};
	return map->analyst.derive(map->analyst.context, request);
}

static enum stack_end step_by_instructions(struct unwinder *unwinder, const struct code_map *map)
{
	struct derivation derivation = derive(unwinder, false, map);
	unwinder->obstacle = derivation.rule.obstacle;
	enum stack_end end = derivation.rule.kind == RULE_NONE
				     ? END_NO_RULE
				     : step_by_derived(unwinder, derivation.rule, map);
	if (end == KEEP_GOING || wants_more_memory(end))
		return end;
	unwinder->needed = derivation.trusts_frame_pointer ? CALL_IMPOSSIBLE : CALL_CERTAIN;
	end = step_by_pointer(unwinder, END_NO_RULE, map);
	unwinder->needed = CALL_IMPOSSIBLE;
	return counted(unwinder, BY_POINTER, end);
}

/* Hand-written tables often overlook a push, or a routine that is called within the function. And of a thread
 * that sleeps, /proc gives only the stack pointer and the pc, while the tables may need the frame pointer. */
enum stack_end step_past_tables(struct unwinder *unwinder, enum stack_end failure, const struct code_map *map)
{
	if (failure != END_NO_MAPPING && failure != END_BAD_RULE)
		return failure;
	struct derivation derivation = derive(unwinder, true, map);
	enum stack_end end =
		derivation.rule.kind == RULE_NONE ? failure : step_by_derived(unwinder, derivation.rule, map);
	if (end == END_BAD_RULE && unwinder->obstacle == OBSTACLE_NO_REGISTER)
		return END_NO_RULE;
	return end == KEEP_GOING ? end : failure;
}

/* clang-format off */
enum stack_end step_unusually(struct unwinder *unwinder, const struct code_map *map)
{
	switch (unwinder->rule.kind) {
	case RULE_EXPRESSIONS:      return counted(unwinder, BY_EXPRESSION, step_by_expressions(unwinder, map));
	case RULE_RUNTIME:          return step_by_runtime(unwinder, map);
	case RULE_NONE:             return step_by_instructions(unwinder, map);
	case RULE_OUTERMOST:        return END_COMPLETE;
	case RULE_OTHER_STACK:
	case RULE_OTHER_STACK_BARE:
	case RULE_GOROUTINE:        return counted(unwinder, BY_POINTER, step_to_other_stack(unwinder, map));
	case RULE_AFTER_CLONE:
		if (is_new_thread(&unwinder->machine))
			return END_COMPLETE;
		return counted(unwinder, BY_RULE, step_by_offsets(unwinder, map));
	default:                    return counted(unwinder, BY_POINTER, step_by_pointer(unwinder, END_NO_BINARY, map));
	}
}
/* clang-format on */
