#include "unwind/dwarf/expression.h"

#include <dwarf.h>

#include "base/cursor.h"

/* The first failure sticks, and later pops give zero. */
struct evaluation {
	struct machine *machine;
	struct cursor code;
	uint64_t stack[MAX_EXPRESSION_STACK];
	size_t depth;
	enum outcome outcome;
};

static uint64_t fail(struct evaluation *eval, enum outcome outcome)
{
	if (eval->outcome == OUTCOME_OK)
		eval->outcome = outcome;
	return 0;
}

static void push(struct evaluation *eval, uint64_t value)
{
	if (eval->depth < MAX_EXPRESSION_STACK)
		eval->stack[eval->depth++] = value;
	else
		fail(eval, OUTCOME_INVALID);
}

static uint64_t pop(struct evaluation *eval)
{
	return eval->depth ? eval->stack[--eval->depth] : fail(eval, OUTCOME_INVALID);
}

static uint64_t pick(struct evaluation *eval, uint64_t below_top)
{
	return below_top < eval->depth ? eval->stack[eval->depth - 1 - below_top]
				       : fail(eval, OUTCOME_INVALID);
}

/* Moves the top entry under the `count - 1` entries below it. */
static void rotate(struct evaluation *eval, size_t count)
{
	if (eval->depth < count) {
		fail(eval, OUTCOME_INVALID);
		return;
	}
	uint64_t *first = &eval->stack[eval->depth - count], top = first[count - 1];
	memmove(first + 1, first, (count - 1) * sizeof *first);
	*first = top;
}

static uint64_t read_register(struct evaluation *eval, uint64_t number)
{
	uint64_t value;
	if (eval->outcome != OUTCOME_OK)
		return 0;
	enum outcome outcome = machine_register(eval->machine, number, &value);
	return outcome == OUTCOME_OK ? value : fail(eval, outcome);
}

static uint64_t load(struct evaluation *eval, uint64_t address, uint64_t size)
{
	uint64_t word;
	if (eval->outcome != OUTCOME_OK || !size || size > eval->machine->cpu->word_size)
		return fail(eval, OUTCOME_INVALID);
	if (!stack_memory_read(&eval->machine->memory, address, &word))
		return fail(eval, OUTCOME_UNREADABLE);
	return word & UINT64_MAX >> (64 - 8 * size);
}

/* clang-format off */
static uint64_t combine(struct evaluation *eval, uint8_t atom)
{
	uint64_t right = pop(eval), left = pop(eval);
	int64_t signed_right = (int64_t)right, signed_left = (int64_t)left;
	switch (atom) {
	case DW_OP_plus:  return left + right;
	case DW_OP_minus: return left - right;
	case DW_OP_mul:   return left * right;
	case DW_OP_and:   return left & right;
	case DW_OP_or:    return left | right;
	case DW_OP_xor:   return left ^ right;
	case DW_OP_shl:   return right < 64 ? left << right : 0;
	case DW_OP_shr:   return right < 64 ? left >> right : 0;
	case DW_OP_shra:  return (uint64_t)(signed_left >> (right < 64 ? right : 63));
	case DW_OP_eq:    return left == right;
	case DW_OP_ne:    return left != right;
	case DW_OP_lt:    return signed_left < signed_right;
	case DW_OP_le:    return signed_left <= signed_right;
	case DW_OP_gt:    return signed_left > signed_right;
	case DW_OP_ge:    return signed_left >= signed_right;
	case DW_OP_mod:   return right ? left % right : fail(eval, OUTCOME_INVALID);
	case DW_OP_div:
		if (signed_right == -1) /* INT64_MIN / -1 traps */
			return -left;
		return right ? (uint64_t)(signed_left / signed_right) : fail(eval, OUTCOME_INVALID);
	default:          return fail(eval, OUTCOME_INVALID);
	}
}

/* What an operation that pushes one entry pushes. */
static uint64_t compute(struct evaluation *eval, uint8_t atom)
{
	struct cursor *code = &eval->code;
	uint64_t operand;
	switch (atom) {
	case DW_OP_lit0 ... DW_OP_lit31:   return atom - DW_OP_lit0;
	case DW_OP_const1u:                return cursor_u8(code);
	case DW_OP_const1s:                return (uint64_t)(int8_t)cursor_u8(code);
	case DW_OP_const2u:                return cursor_u16(code);
	case DW_OP_const2s:                return (uint64_t)(int16_t)cursor_u16(code);
	case DW_OP_const4u:                return cursor_u32(code);
	case DW_OP_const4s:                return (uint64_t)(int32_t)cursor_u32(code);
	case DW_OP_const8u:
	case DW_OP_const8s:                return cursor_u64(code);
	case DW_OP_constu:                 return cursor_uleb(code);
	case DW_OP_consts:                 return (uint64_t)cursor_sleb(code);
	case DW_OP_reg0 ... DW_OP_reg31:   return read_register(eval, atom - DW_OP_reg0);
	case DW_OP_regx:                   return read_register(eval, cursor_uleb(code));
	case DW_OP_breg0 ... DW_OP_breg31: return read_register(eval, atom - DW_OP_breg0) + (uint64_t)cursor_sleb(code);
	case DW_OP_bregx:                  operand = cursor_uleb(code); return read_register(eval, operand) + (uint64_t)cursor_sleb(code);
	case DW_OP_dup:                    return pick(eval, 0);
	case DW_OP_over:                   return pick(eval, 1);
	case DW_OP_pick:                   return pick(eval, cursor_u8(code));
	case DW_OP_deref:                  return load(eval, pop(eval), eval->machine ? eval->machine->cpu->word_size : 0);
	case DW_OP_deref_size:             return load(eval, pop(eval), cursor_u8(code));
	case DW_OP_plus_uconst:            return pop(eval) + cursor_uleb(code);
	case DW_OP_neg:                    return -pop(eval);
	case DW_OP_not:                    return ~pop(eval);
	case DW_OP_abs:                    return (int64_t)pick(eval, 0) < 0 ? -pop(eval) : pop(eval);
	default:                           return combine(eval, atom);
	}
}

/* Returns how many bytes to jump over. */
static int16_t execute(struct evaluation *eval, uint8_t atom)
{
	switch (atom) {
	case DW_OP_skip: return (int16_t)cursor_u16(&eval->code);
	case DW_OP_bra:  return (int16_t)(cursor_u16(&eval->code) * (pop(eval) != 0));
	case DW_OP_nop:  break;
	case DW_OP_drop: pop(eval); break;
	case DW_OP_swap: rotate(eval, 2); break;
	case DW_OP_rot:  rotate(eval, 3); break;
	default:         push(eval, compute(eval, atom));
	}
	return 0;
}
/* clang-format on */

/* An evaluation that has failed reads nothing but its code, so one serves to step over the operations. */
static bool starts_operation(struct str expression, uint64_t target)
{
	struct evaluation walk = {.code = cursor_over("expression", expression, 0),
				  .outcome = OUTCOME_INVALID};
	for (size_t steps = 0; walk.code.left && walk.code.offset < target && steps < MAX_EXPRESSION_STEPS;
	     steps++)
		execute(&walk, cursor_u8(&walk.code));
	return walk.code.offset == target;
}

static uint64_t evaluate(struct evaluation *eval, struct str expression)
{
	for (uint64_t at = 0, steps = 0; at != expression.len && eval->outcome == OUTCOME_OK; steps++) {
		eval->code = cursor_over("expression", expression, 0);
		cursor_skip(&eval->code, at);
		int16_t jump = execute(eval, cursor_u8(&eval->code));
		at = eval->code.offset + (uint64_t)jump;
		if (eval->code.failed || steps == MAX_EXPRESSION_STEPS ||
		    (jump && !starts_operation(expression, at)))
			return fail(eval, OUTCOME_INVALID);
	}
	return pop(eval);
}

/* clang-format off */
/* A register's place starts with the CFA on the stack. */
static uint64_t place_value(struct evaluation *eval, const struct place *place)
{
	switch (place->kind) {
	case PLACE_AT_OFFSET:     return load(eval, pop(eval) + place->offset, eval->machine->cpu->word_size);
	case PLACE_IS_OFFSET:     return pop(eval) + place->offset;
	case PLACE_IS_REGISTER:   return read_register(eval, place->number) + place->offset;
	case PLACE_AT_EXPRESSION: return load(eval, evaluate(eval, place->expression), eval->machine->cpu->word_size);
	case PLACE_IS_EXPRESSION: return evaluate(eval, place->expression);
	default:                  return fail(eval, OUTCOME_INVALID);
	}
}
/* clang-format on */

enum outcome expression_cfa(const struct place *place, struct machine *machine, uint64_t *cfa)
{
	struct evaluation eval = {.machine = machine};
	*cfa = place_value(&eval, place) & word_mask(machine->cpu->word_size);
	return eval.outcome;
}

enum outcome expression_register(const struct place *place, struct machine *machine, uint64_t cfa,
				 uint64_t *value)
{
	struct evaluation eval = {.machine = machine, .stack = {cfa}, .depth = 1};
	*value = place_value(&eval, place) & word_mask(machine->cpu->word_size);
	return eval.outcome;
}
