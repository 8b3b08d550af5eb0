#include "unwind/expression.h"

#include <dwarf.h>

#include "base/vec.h"

/* The first failure sticks, and later pops give zero. */
struct evaluation {
	struct machine *machine;
	const uint64_t *cfa; /* NULL while that is being computed */
	uint64_t stack[MAX_EXPRESSION_STACK];
	size_t depth;
	bool is_value; /* the result is the value itself, not its address */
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
	enum outcome outcome = machine_register(eval->machine, number, &value);
	return outcome == OUTCOME_OK ? value : fail(eval, outcome);
}

static uint64_t load(struct evaluation *eval, uint64_t address, uint64_t size)
{
	uint64_t word;
	if (!size || size > sizeof word)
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
static uint64_t compute(struct evaluation *eval, const Dwarf_Op *op)
{
	switch (op->atom) {
	case DW_OP_lit0 ... DW_OP_lit31:     return op->atom - DW_OP_lit0;
	case DW_OP_const1u ... DW_OP_consts: return op->number;
	case DW_OP_reg0 ... DW_OP_reg31:     eval->is_value = true; return read_register(eval, op->atom - DW_OP_reg0);
	case DW_OP_regx:                     eval->is_value = true; return read_register(eval, op->number);
	case DW_OP_breg0 ... DW_OP_breg31:   return read_register(eval, op->atom - DW_OP_breg0) + op->number;
	case DW_OP_bregx:                    return read_register(eval, op->number) + op->number2;
	case DW_OP_call_frame_cfa:           return eval->cfa ? *eval->cfa : fail(eval, OUTCOME_INVALID);
	case DW_OP_dup:                      return pick(eval, 0);
	case DW_OP_over:                     return pick(eval, 1);
	case DW_OP_pick:                     return pick(eval, op->number);
	case DW_OP_deref:                    return load(eval, pop(eval), STACK_WORD);
	case DW_OP_deref_size:               return load(eval, pop(eval), op->number);
	case DW_OP_plus_uconst:              return pop(eval) + op->number;
	case DW_OP_neg:                      return -pop(eval);
	case DW_OP_not:                      return ~pop(eval);
	case DW_OP_abs:                      return (int64_t)pick(eval, 0) < 0 ? -pop(eval) : pop(eval);
	default:                             return combine(eval, op->atom);
	}
}

/* Returns whether the operation is a branch that is taken. */
static bool execute(struct evaluation *eval, const Dwarf_Op *op)
{
	switch (op->atom) {
	case DW_OP_skip:        return true;
	case DW_OP_bra:         return pop(eval) != 0;
	case DW_OP_nop:         break;
	case DW_OP_drop:        pop(eval); break;
	case DW_OP_swap:        rotate(eval, 2); break;
	case DW_OP_rot:         rotate(eval, 3); break;
	case DW_OP_stack_value: eval->is_value = true; break;
	default:                push(eval, compute(eval, op));
	}
	return false;
}
/* clang-format on */

/* The index of the operation that a branch leads to. It counts bytes from its own end, and libdw gives each
 * operation's offset but not its size, so a target past the start of the last one means the end. */
static size_t branch_target(struct evaluation *eval, struct expression expression, const Dwarf_Op *branch)
{
	enum { BRANCH_SIZE = 3 };
	int64_t target = (int64_t)branch->offset + BRANCH_SIZE + (int16_t)branch->number;
	size_t index = PARTITION_POINT(i, expression.len, (int64_t)expression.ops[i].offset < target);
	if (target < 0 || (index < expression.len && (int64_t)expression.ops[index].offset != target))
		fail(eval, OUTCOME_INVALID);
	return index;
}

static uint64_t evaluate(struct evaluation *eval, struct expression expression)
{
	for (size_t at = 0, steps = 0; at < expression.len && eval->outcome == OUTCOME_OK; steps++) {
		if (steps == MAX_EXPRESSION_STEPS)
			return fail(eval, OUTCOME_INVALID);
		const Dwarf_Op *op = &expression.ops[at];
		at = execute(eval, op) ? branch_target(eval, expression, op) : at + 1;
	}
	return pop(eval);
}

enum outcome expression_cfa(struct expression expression, struct machine *machine, uint64_t *cfa)
{
	struct evaluation eval = {.machine = machine};
	*cfa = evaluate(&eval, expression);
	return eval.outcome;
}

enum outcome expression_register(struct expression expression, struct machine *machine, uint64_t cfa,
				 uint64_t *value)
{
	struct evaluation eval = {.machine = machine, .cfa = &cfa};
	*value = evaluate(&eval, expression);
	if (!eval.is_value && eval.outcome == OUTCOME_OK)
		*value = load(&eval, *value, STACK_WORD);
	return eval.outcome;
}
