#include "unwind/steps/step.h"

#include "unwind/dwarf/expression.h"

/* An address without code leaves an entry of generation 0, since code may yet be mapped there. */
void fill_cached_code(struct cached_code *entry, uint64_t address, const struct code_map *map)
{
	struct code code = {.rule.kind = RULE_NONE};
	bool is_mapped = map->find(map->context, address, &code);
	*entry = (struct cached_code){address, is_mapped ? map->generation : 0, code.site, code.rule};
}

enum stack_end step_by_expressions(struct unwinder *unwinder, const struct code_map *map)
{
	struct machine *machine = &unwinder->machine;
	const struct full_rule *rule = unwinder->rule.full;
	const struct place *return_address = &rule->registers[rule->return_column];
	uint64_t cfa = 0, pc;
	enum outcome outcome = expression_cfa(&rule->cfa, machine, &cfa);
	if (outcome == OUTCOME_OK)
		outcome = expression_register(return_address, machine, cfa, &pc);
	/* The caller's stack pointer is the CFA, unless it has a rule of its own, as in longjmp. */
	uint64_t sp = cfa, sp_bit = UINT64_C(1) << machine->cpu->stack_pointer;
	if (outcome == OUTCOME_OK && rule->described & sp_bit)
		outcome =
			expression_register(&rule->registers[machine->cpu->stack_pointer], machine, cfa, &sp);
	if (outcome != OUTCOME_OK)
		return end_for(unwinder, outcome);

	struct machine callee = *machine;
	bool has_slot = return_address->kind == PLACE_AT_OFFSET && !rule->is_signal_frame;
	struct frame_place place = {sp, has_slot ? cfa + return_address->offset : 0};
	enum stack_end end = enter_caller(unwinder, pc, place, rule->is_signal_frame, map);
	if (end != KEEP_GOING)
		return end;
	for (uint64_t left = rule->described & ~(sp_bit | UINT64_C(1) << machine->cpu->program_counter); left;
	     left &= left - 1) {
		unsigned number = (unsigned)__builtin_ctzll(left);
		uint64_t value;
		if (expression_register(&rule->registers[number], &callee, cfa, &value) == OUTCOME_OK)
			machine_set_register(machine, number, value);
		else if (callee.memory.missed >= callee.sp) /* else it was popped, and is as it should be */
			machine_forget_register(machine, number);
	}
	machine->memory = callee.memory;
	return KEEP_GOING;
}
