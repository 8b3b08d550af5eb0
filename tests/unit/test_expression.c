/* The evaluator of DWARF expressions. */
#include "elf_fixture.h"
#include "support.h"
#include "unwind/dwarf/expression.h"

#define EIGHT_BYTES(n)                                                                                       \
	(n) & 0xff, (n) >> 8 & 0xff, (n) >> 16 & 0xff, (n) >> 24 & 0xff, (n) >> 32 & 0xff, (n) >> 40 & 0xff, \
		(n) >> 48 & 0xff, (n) >> 56
#define NUMBER(value) DW_OP_const8s, EIGHT_BYTES((uint64_t)(value))
#define JUMP(atom, bytes) atom, (bytes)&0xff, (bytes) < 0 ? 0xff : 0
#define CFA 0x6ff0

/* %rbx is 5, %rsp points to one word, and no other register is known. */
static enum outcome find(struct place place, bool is_cfa, uint64_t *value)
{
	struct stack_piece piece = {0x7000, WORDS(0x1122334455667788)};
	struct snapshot snapshot = {
		0x1234, {[3] = 5, [7] = 0x7000}, 1 << 3 | 1 << 7, &piece, .piece_count = 1};
	struct machine machine;
	machine_init(&machine, &x86_64_cpu, &snapshot);
	return is_cfa ? expression_cfa(&place, &machine, value)
		      : expression_register(&place, &machine, CFA, value);
}

static enum outcome evaluate(struct str expression, uint64_t *value)
{
	return find((struct place){PLACE_IS_EXPRESSION, .expression = expression}, true, value);
}

static void assert_gives(struct str expression, int64_t expected)
{
	uint64_t value;
	assert_int_equal(evaluate(expression, &value), OUTCOME_OK);
	assert_int_equal(value, expected);
}

static void assert_invalid(struct str expression)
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
		assert_gives(BYTES(NUMBER(sums[i].left), NUMBER(sums[i].right), sums[i].atom),
			     sums[i].result);
	assert_gives(BYTES(NUMBER(-3), DW_OP_abs, DW_OP_neg, DW_OP_not), 2);
}

static void reads_numbers_of_every_size(void **state)
{
	assert_gives(BYTES(DW_OP_const1u, 0xfe), 254);
	assert_gives(BYTES(DW_OP_const1s, 0xfe), -2);
	assert_gives(BYTES(DW_OP_const2u, 0xfe, 0xff), 65534);
	assert_gives(BYTES(DW_OP_const2s, 0xfe, 0xff), -2);
	assert_gives(BYTES(DW_OP_const4u, 0xfe, 0xff, 0xff, 0xff), 4294967294);
	assert_gives(BYTES(DW_OP_const4s, 0xfe, 0xff, 0xff, 0xff), -2);
	assert_gives(BYTES(DW_OP_constu, 0x80, 0x7f, DW_OP_plus_uconst, 1), 16257);
	assert_gives(BYTES(DW_OP_consts, 0x80, 0x7f), -128);
}

static void shuffles_its_stack(void **state)
{
	assert_gives(BYTES(DW_OP_lit1, DW_OP_lit2, DW_OP_swap), 1);
	assert_gives(BYTES(DW_OP_lit1, DW_OP_lit2, DW_OP_over), 1);
	assert_gives(BYTES(DW_OP_lit1, DW_OP_lit2, DW_OP_lit3, DW_OP_rot), 2);
	assert_gives(BYTES(DW_OP_lit1, DW_OP_lit2, DW_OP_lit3, DW_OP_rot, DW_OP_pick, 2), 3);
	assert_gives(BYTES(DW_OP_lit1, DW_OP_lit2, DW_OP_drop, DW_OP_dup, DW_OP_plus), 2);
}

static void reads_registers_and_memory(void **state)
{
	assert_gives(BYTES(DW_OP_breg3, 0x7f), 4);
	assert_gives(BYTES(DW_OP_bregx, 16, 1), 0x1235);
	assert_gives(BYTES(DW_OP_breg7, 0, DW_OP_deref_size, 2), 0x7788);
	uint64_t value;
	assert_int_equal(evaluate(BYTES(DW_OP_breg7, 1, DW_OP_deref), &value), OUTCOME_UNREADABLE);
	assert_int_equal(evaluate(BYTES(NUMBER(-4), DW_OP_deref), &value), OUTCOME_UNREADABLE);
}

static void finds_registers_from_the_cfa(void **state)
{
	const struct {
		struct place place;
		uint64_t value;
	} examples[] = {
		{{PLACE_AT_OFFSET, .offset = 16}, 0x1122334455667788},
		{{PLACE_IS_OFFSET, .offset = -8}, CFA - 8},
		{{PLACE_IS_REGISTER, .number = 3}, 5},
		{{PLACE_AT_EXPRESSION, .expression = BYTES(DW_OP_plus_uconst, 16)}, 0x1122334455667788},
		{{PLACE_IS_EXPRESSION, .expression = BYTES(DW_OP_plus_uconst, 16)}, CFA + 16},
	};
	for (size_t i = 0; i < ARRAY_LEN(examples); i++) {
		uint64_t value;
		assert_int_equal(find(examples[i].place, false, &value), OUTCOME_OK);
		assert_int_equal(value, examples[i].value);
	}
}

static void branches(void **state)
{
	assert_gives(BYTES(DW_OP_lit7, DW_OP_lit1, JUMP(DW_OP_bra, 1), DW_OP_lit9), 7);
	assert_gives(BYTES(DW_OP_lit7, DW_OP_lit0, JUMP(DW_OP_bra, 1), DW_OP_lit9), 9);
}

static void refuses_what_cannot_be_evaluated(void **state)
{
	assert_invalid(STR(""));
	assert_invalid(BYTES(DW_OP_lit1, DW_OP_plus));
	assert_invalid(BYTES(DW_OP_lit1, DW_OP_rot));
	assert_invalid(BYTES(DW_OP_lit1, DW_OP_pick, 0xff));
	assert_invalid(BYTES(DW_OP_lit1, DW_OP_lit0, DW_OP_div));
	assert_invalid(BYTES(DW_OP_lit1, DW_OP_lit0, DW_OP_mod));
	assert_invalid(BYTES(DW_OP_breg0, 0));
	assert_invalid(BYTES(DW_OP_bregx, 0xa0, 0x1f, 0));
	assert_invalid(BYTES(DW_OP_const2u, 1));
	assert_invalid(BYTES(DW_OP_breg7, 0, DW_OP_deref_size, 9));
	assert_invalid(BYTES(DW_OP_lit1, DW_OP_lit1, DW_OP_call2, 0, 0));
	/* Endless, ever growing, before the start, past the end, and into the middle of an operation. */
	assert_invalid(BYTES(JUMP(DW_OP_skip, -3)));
	assert_invalid(BYTES(DW_OP_lit1, JUMP(DW_OP_skip, -4)));
	assert_invalid(BYTES(DW_OP_lit1, JUMP(DW_OP_skip, -9)));
	assert_invalid(BYTES(DW_OP_lit1, JUMP(DW_OP_skip, 1)));
	assert_invalid(BYTES(JUMP(DW_OP_skip, 1), DW_OP_const1u, DW_OP_lit1));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(computes),
		cmocka_unit_test(reads_numbers_of_every_size),
		cmocka_unit_test(finds_registers_from_the_cfa),
		cmocka_unit_test(shuffles_its_stack),
		cmocka_unit_test(reads_registers_and_memory),
		cmocka_unit_test(branches),
		cmocka_unit_test(refuses_what_cannot_be_evaluated),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
