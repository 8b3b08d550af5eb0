#include "unwind/steps/by_pointer.h"

/* A frame pointer further than this above the stack pointer is taken for some other value. */
#define MAX_POINTER_FRAME (1 << 20)
#define MAX_SEARCHED_FRAME 2048

/* A frame record that can lie anywhere in its frame does not tell where the caller's frame begins. If the
 * caller's rule needs that, it follows from where the caller's own record lies. */
static enum stack_end find_stack_pointer(struct unwinder *unwinder)
{
	struct machine *machine = &unwinder->machine;
	const struct rule *rule = &unwinder->rule;
	if (rule->kind != RULE_OFFSETS || rule->cfa_register != machine->cpu->stack_pointer)
		return KEEP_GOING;
	uint64_t record;
	if (rule->saved[0] != -1 ||
	    machine_register(machine, machine->cpu->preserved[0], &record) != OUTCOME_OK)
		return END_NO_RULE;
	uint64_t sp = record - (uint64_t)((rule->return_slot - INT64_C(1)) * machine->cpu->word_size +
					  rule->cfa_offset);
	if (sp - machine->sp > MAX_POINTER_FRAME)
		return END_NO_RULE;
	machine->sp = vec_last(&unwinder->places).sp = sp;
	return KEEP_GOING;
}

/* The frame pointer holds the address of the caller's, and the return address lies above that. */
enum stack_end step_by_pointer(struct unwinder *unwinder, enum stack_end failure, const struct code_map *map)
{
	struct machine *machine = &unwinder->machine;
	bool changes_stack = unwinder->rule.kind == RULE_OTHER_STACK;
	uint64_t word = machine->cpu->word_size, frame, pc;
	enum outcome outcome = machine_register(machine, machine->cpu->preserved[0], &frame);
	if (outcome != OUTCOME_OK)
		return outcome == OUTCOME_INVALID ? failure : end_for(unwinder, outcome);
	if (!frame || frame % word || (!changes_stack && frame - machine->sp > MAX_POINTER_FRAME))
		return failure;
	if (!stack_memory_read(&machine->memory, frame + word, &pc))
		return changes_stack ? END_UNREADABLE : end_for(unwinder, OUTCOME_UNREADABLE);
	if (enter_caller(unwinder, pc, (struct frame_place){frame + 2 * word, frame + word}, false, map) !=
	    KEEP_GOING)
		return failure;
	machine->known &= UINT64_C(1) << VECTOR_LENGTH_REGISTER;
	memset(machine->saved_at, 0, sizeof machine->saved_at);
	machine->saved_at[0] = frame;
	return machine->cpu->places_frame_record_freely ? find_stack_pointer(unwinder) : KEEP_GOING;
}

/* Until Go 1.21, runtime.systemstack kept no frame. The return address into its caller lies somewhere under
 * that caller's frame pointer, and is the one that follows such a call in a frame of just that size. */
static enum stack_end step_under_pointer(struct unwinder *unwinder, const struct code_map *map)
{
	struct machine *machine = &unwinder->machine;
	uint64_t word = machine->cpu->word_size, frame, pc;
	if (machine_register(machine, machine->cpu->preserved[0], &frame) != OUTCOME_OK || !frame)
		return END_NO_RULE;
	for (uint64_t sp = frame; frame - sp < MAX_SEARCHED_FRAME; sp -= word) {
		if (!stack_memory_read(&machine->memory, sp - word, &pc))
			return END_UNREADABLE;
		const struct rule *rule = &find_code(unwinder, pc - 1, map)->rule;
		if (rule->calls_other_stack && sp + (uint64_t)rule->cfa_offset == frame + 2 * word) {
			return enter_caller(unwinder, pc, (struct frame_place){sp, sp - word}, false, map);
		}
	}
	return END_NO_RULE;
}

/* The scheduler goes on in this frame after it has let the goroutine go. */
static enum stack_end step_to_goroutine(struct unwinder *unwinder, const struct code_map *map)
{
	struct goroutine goroutine = unwinder->goroutine;
	if (!goroutine.is_known || unwinder->is_stopped)
		return END_NO_RULE;
	if (!goroutine.sp)
		return END_COMPLETE;
	unwinder->goroutine.is_known = false;
	return enter_caller(unwinder, goroutine.pc, (struct frame_place){.sp = goroutine.sp}, false, map);
}

/* The goroutine's stack may have moved during the callback, which leaves the frame pointers in C out of date.
 */
static enum stack_end step_under_callback(struct unwinder *unwinder, const struct code_map *map)
{
	uint64_t sp = unwinder->machine.sp;
	unwinder->machine.sp = unwinder->callback_cfa;
	enum stack_end end = step_by_offsets(unwinder, map);
	if (end == KEEP_GOING)
		unwinder->callback_cfa = 0;
	else
		unwinder->machine.sp = sp;
	return end;
}

/* With a link register, the function that switches stacks keeps its return address on the goroutine's stack,
 * at the stack pointer that it saved there. Before Go 1.21 it does not keep the frame pointer. */
static enum stack_end step_on_goroutine_stack(struct unwinder *unwinder, const struct code_map *map)
{
	struct machine *machine = &unwinder->machine;
	uint64_t sp = machine->sp;
	if (unwinder->is_stopped || !unwinder->goroutine.is_known || !unwinder->goroutine.sp)
		return machine->saved_at[0] ? step_by_pointer(unwinder, END_NO_RULE, map) : END_NO_RULE;
	machine->sp = unwinder->goroutine.sp;
	enum stack_end end = step_by_offsets(unwinder, map);
	if (end == KEEP_GOING) {
		unwinder->goroutine.is_known = false;
		unwinder->last_break = unwinder->sites.len - 1;
	} else {
		machine->sp = sp;
	}
	return end;
}

enum stack_end step_to_other_stack(struct unwinder *unwinder, const struct code_map *map)
{
	const struct rule rule = unwinder->rule;
	if (rule.kind == RULE_GOROUTINE)
		return step_to_goroutine(unwinder, map);
	if (rule.kind == RULE_OTHER_STACK && cpu_has_link_register(unwinder->machine.cpu))
		return step_on_goroutine_stack(unwinder, map);
	if (unwinder->callback_cfa)
		return step_under_callback(unwinder, map);
	uint64_t cfa = unwinder->machine.sp + (uint64_t)rule.cfa_offset;
	bool is_callback = rule.is_callback && !unwinder->is_stopped;
	enum stack_end end = rule.kind == RULE_OTHER_STACK ? step_by_pointer(unwinder, END_NO_RULE, map)
							   : step_under_pointer(unwinder, map);
	if (end == KEEP_GOING && is_callback)
		unwinder->callback_cfa = cfa;
	return end;
}
