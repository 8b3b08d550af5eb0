/* The evaluator of DWARF expressions. */
#include "elf_fixture.h"
#include "support.h"
#include "unwind/expression.h"

#define OP(name, ...)                             \
	{                                         \
		.atom = DW_OP_##name, __VA_ARGS__ \
	}
#define NUMBER(value) OP(consts, .number = (uint64_t)(value))
#define OPS(...)                                              \
	((struct expression){(const Dwarf_Op[]){__VA_ARGS__}, \
			     sizeof((Dwarf_Op[]){__VA_ARGS__}) / sizeof(Dwarf_Op)})

/* %rbx is 5, %rsp points to one word, and no other register is known. */
static enum outcome evaluate(struct expression expression, uint64_t *value)
{
	struct stack_piece piece = {0x7000, WORDS(0x1122334455667788)};
	struct snapshot snapshot = {
		0x1234, {[3] = 5, [7] = 0x7000}, 1 << 3 | 1 << 7, &piece, .piece_count = 1};
	struct machine machine;
	machine_init(&machine, &x86_64_cpu, &snapshot);
	return expression_cfa(expression, &machine, value);
}

static void assert_gives(struct expression expression, int64_t expected)
{
	uint64_t value;
	assert_int_equal(evaluate(expression, &value), OUTCOME_OK);
	assert_int_equal(value, expected);
}

static void assert_invalid(struct expression expression)
{
	uint64_t value;
	assert_int_equal(evaluate(expression, &value), OUTCOME_INVALID);
}

static void computes(void **state)
{
	static const struct {
		int64_t left;
		uint8_t atom;
		int64_t right, result;
	} sums[] = {
		{7, DW_OP_minus, 9, -2}, {7, DW_OP_mul, -2, -14},  {-7, DW_OP_div, 2, -3},
		{7, DW_OP_mod, 4, 3},	 {6, DW_OP_or, 3, 7},	   {6, DW_OP_xor, 3, 5},
		{-8, DW_OP_shra, 1, -4}, {-1, DW_OP_shr, 63, 1},   {-1, DW_OP_lt, 0, 1},
		{-1, DW_OP_gt, 0, 0},	 {2, DW_OP_le, 2, 1},	   {2, DW_OP_ne, 2, 0},
		{1, DW_OP_shl, 64, 0},	 {-8, DW_OP_shra, 99, -1}, {INT64_MIN, DW_OP_div, -1, INT64_MIN},
	};
	for (size_t i = 0; i < ARRAY_LEN(sums); i++)
		assert_gives(OPS(NUMBER(sums[i].left), NUMBER(sums[i].right), {.atom = sums[i].atom}),
			     sums[i].result);
	assert_gives(OPS(NUMBER(-3), OP(abs), OP(neg), OP(not )), 2);
}

static void shuffles_its_stack(void **state)
{
	assert_gives(OPS(OP(lit1), OP(lit2), OP(swap)), 1);
	assert_gives(OPS(OP(lit1), OP(lit2), OP(over)), 1);
	assert_gives(OPS(OP(lit1), OP(lit2), OP(lit3), OP(rot)), 2);
	assert_gives(OPS(OP(lit1), OP(lit2), OP(lit3), OP(rot), OP(pick, .number = 2)), 3);
	assert_gives(OPS(OP(lit1), OP(lit2), OP(drop), OP(dup), OP(plus)), 2);
}

static void reads_registers_and_memory(void **state)
{
	assert_gives(OPS(OP(breg3, .number = -1)), 4);
	assert_gives(OPS(OP(bregx, .number = 16, .number2 = 1)), 0x1235);
	assert_gives(OPS(OP(breg7), OP(deref_size, .number = 2)), 0x7788);
	uint64_t value;
	assert_int_equal(evaluate(OPS(OP(breg7, .number = 1), OP(deref)), &value), OUTCOME_UNREADABLE);
	assert_int_equal(evaluate(OPS(NUMBER(-4), OP(deref)), &value), OUTCOME_UNREADABLE);
}

static void branches(void **state)
{
	assert_gives(OPS(OP(lit7, .offset = 0), OP(lit1, .offset = 1), OP(bra, .number = 1, .offset = 2),
			 OP(lit9, .offset = 5)),
		     7);
	assert_gives(OPS(OP(lit7, .offset = 0), OP(lit0, .offset = 1), OP(bra, .number = 1, .offset = 2),
			 OP(lit9, .offset = 5)),
		     9);
}

static void refuses_what_cannot_be_evaluated(void **state)
{
	assert_invalid((struct expression){0});
	assert_invalid(OPS(OP(lit1), OP(plus)));
	assert_invalid(OPS(OP(lit1), OP(rot)));
	assert_invalid(OPS(OP(lit1), OP(pick, .number = UINT64_MAX)));
	assert_invalid(OPS(OP(lit1), OP(lit0), OP(div)));
	assert_invalid(OPS(OP(lit1), OP(lit0), OP(mod)));
	assert_invalid(OPS(OP(breg0)));
	assert_invalid(OPS(OP(bregx, .number = 4000)));
	assert_invalid(OPS(OP(call_frame_cfa)));
	assert_invalid(OPS(OP(breg7), OP(deref_size, .number = 9)));
	assert_invalid(OPS(OP(lit1), OP(lit1), OP(call2)));
	/* Endless, ever growing, before the start, and into the middle of an operation. */
	assert_invalid(OPS(OP(skip, .number = -3)));
	assert_invalid(OPS(OP(lit1), OP(skip, .number = -4, .offset = 1)));
	assert_invalid(OPS(OP(lit1), OP(skip, .number = -9, .offset = 1)));
	assert_invalid(OPS(OP(const2u), OP(skip, .number = -5, .offset = 3)));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(computes),
		cmocka_unit_test(shuffles_its_stack),
		cmocka_unit_test(reads_registers_and_memory),
		cmocka_unit_test(branches),
		cmocka_unit_test(refuses_what_cannot_be_evaluated),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
