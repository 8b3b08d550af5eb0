/* Every A64 instruction is one word, and four bits of it give its class. Within a class, little matters here
 * but whether the result goes to a general register, so new vector instructions need no change. */
#include "unwind/arm64/decode.h"

#include "base/cursor.h"
#include "unwind/arm64/fields.h"
#include "unwind/arm64/transfers.h"

#define NOP 0xd503201f

static bool is_wide(uint32_t word)
{
	return bit(word, 31);
}

/* An instruction that sets the flags cannot write the stack pointer. */
static uint8_t result_or_sp(uint32_t word, bool sets_flags)
{
	return sets_flags ? unless_zero(field_rd(word)) : field_rd(word);
}

static void copy(struct instruction *out, uint8_t reg, uint8_t base, int64_t offset)
{
	if (reg != NO_REGISTER)
		instruction_add(out, EFFECT_COPY, reg, base, offset);
}

static void decode_address(uint32_t word, uint64_t address, struct instruction *out)
{
	enum { PAGE_BITS = 12 };
	uint64_t distance = (uint64_t)signed_bits(word, 23, 5) << 2 | bits(word, 30, 29);
	uint64_t value =
		bit(word, 31) ? ((address >> PAGE_BITS) + distance) << PAGE_BITS : address + distance;
	copy(out, unless_zero(field_rd(word)), NO_REGISTER, (int64_t)value);
}

static void decode_add_immediate(uint32_t word, struct instruction *out)
{
	int64_t amount = bits(word, 21, 10) << (bit(word, 22) ? 12 : 0);
	uint8_t reg = result_or_sp(word, bit(word, 29));
	if (is_wide(word))
		copy(out, reg, field_rn(word), bit(word, 30) ? -amount : amount);
	else
		overwrite(out, reg);
}

static void decode_move_immediate(uint32_t word, struct instruction *out)
{
	enum { INVERTED = 0, KEEP_OTHERS = 3 };
	uint64_t value = (uint64_t)bits(word, 20, 5) << 16 * bits(word, 22, 21);
	if (bits(word, 30, 29) == INVERTED)
		value = ~value;
	if (bits(word, 30, 29) == KEEP_OTHERS)
		overwrite(out, unless_zero(field_rd(word)));
	else
		copy(out, unless_zero(field_rd(word)), NO_REGISTER,
		     (int64_t)(is_wide(word) ? value : (uint32_t)value));
}

/* clang-format off */
static void decode_immediate(uint32_t word, uint64_t address, struct instruction *out)
{
	switch (bits(word, 25, 23)) {
	case 0: case 1: decode_address(word, address, out); break;
	case 2:         decode_add_immediate(word, out); break;
	case 3:         overwrite(out, field_rd(word)); break;
	case 4:         overwrite(out, result_or_sp(word, bits(word, 30, 29) == 3)); break; /* and, orr, eor */
	case 5:         decode_move_immediate(word, out); break;
	default:        overwrite(out, unless_zero(field_rd(word)));
	}
}
/* clang-format on */

/* Only the form that extends its second operand can name the stack pointer. */
static void decode_add_registers(uint32_t word, struct instruction *out)
{
	bool is_extended = bit(word, 21), subtracts = bit(word, 30);
	bool is_plain = is_extended ? bits(word, 14, 10) == 0x18 : !bits(word, 15, 10);
	uint8_t reg = result_or_sp(word, bit(word, 29) || !is_extended);
	uint8_t base = is_extended ? field_rn(word) : unless_zero(field_rn(word));
	uint8_t other = is_plain ? unless_zero(field_rm(word)) : NO_REGISTER;
	if (!is_wide(word) || base == NO_REGISTER || (subtracts && other == NO_REGISTER))
		overwrite(out, reg);
	else if (reg != NO_REGISTER)
		instruction_add_pair(out, subtracts ? EFFECT_SUBTRACT : EFFECT_ADD, reg, base, other);
	else if (subtracts)
		instruction_add_pair(out, EFFECT_COMPARE, NO_REGISTER, base, other);
}

static void decode_registers(uint32_t word, struct instruction *out)
{
	bool is_move = (word & 0xffe0ffe0) == 0xaa0003e0;
	bool compares = bits(word, 28, 21) == 0xd2;
	bool signs_or_strips = bits(word, 31, 16) == 0xdac1; /* which leaves the address what it was */
	if (is_move)
		copy(out, unless_zero(field_rd(word)), unless_zero(field_rm(word)), 0);
	else if (bits(word, 28, 24) == 0x0b)
		decode_add_registers(word, out);
	else if (!compares && !signs_or_strips)
		overwrite(out, unless_zero(field_rd(word)));
}

static void go(struct instruction *out, enum flow flow, uint64_t address, int64_t instructions)
{
	out->flow = flow;
	out->target = address + (uint64_t)instructions * ARM64_INSTRUCTION_BYTES;
}

static void decode_branch_to_register(uint32_t word, struct instruction *out)
{
	static const enum flow flows[] = {FLOW_JUMP, FLOW_CALL, FLOW_RETURN, FLOW_TRAP};
	out->flow = bit(word, 23) ? FLOW_TRAP : flows[bits(word, 22, 21)];
	out->via = field_rn(word) == SP_OR_ZERO ? ARM64_LR : field_rn(word); /* retaa names none */
}

static void decode_control(uint32_t word, uint64_t address, struct instruction *out)
{
	static const enum flow by_condition[] = {FLOW_BRANCH_IF_EQUAL, FLOW_BRANCH_IF_UNEQUAL, FLOW_BRANCH};
	if (bits(word, 30, 26) == 0x05)
		go(out, bit(word, 31) ? FLOW_CALL : FLOW_JUMP, address, signed_bits(word, 25, 0));
	else if (bits(word, 30, 26) == 0x0d) /* cbz and tbz */
		go(out, FLOW_BRANCH, address, signed_bits(word, bit(word, 25) ? 18 : 23, 5));
	else if (bits(word, 31, 24) == 0x54)
		go(out, by_condition[bits(word, 3, 1) ? 2 : bit(word, 0)], address, signed_bits(word, 23, 5));
	else if (bits(word, 31, 25) == 0x6b)
		decode_branch_to_register(word, out);
	else if (bits(word, 31, 21) == 0x6a0) /* svc */
		overwrite(out, 0);
	else if (bits(word, 31, 24) == 0xd4) /* brk and hlt */
		out->flow = FLOW_TRAP;
	else if (word == NOP)
		out->flow = FLOW_PADDING;
	else if (bit(word, 21)) /* mrs */
		overwrite(out, unless_zero(field_rd(word)));
}

struct pattern {
	uint32_t mask, value;
};

static bool vector_gives_general_result(uint32_t word)
{
	static const struct pattern patterns[] = {
		{0x7f22fc00, 0x1e200000}, /* from floating point to an integer */
		{0x7f27fc00, 0x1e260000}, /* fmov */
		{0x7f260000, 0x1e000000}, /* to fixed point */
		{0xbfe0ec00, 0x0e002c00}, /* smov and umov */
		{0xffa0f000, 0x04a05000}, /* SVE's rdvl */
		{0xff20e000, 0x0420e000}, /* cnt, inc and dec */
		{0xff38c000, 0x25208000}, /* cntp */
		{0xff38f800, 0x25288800}, /* incp and decp */
		{0xff2ee000, 0x0520a000}, /* lasta and clasta */
	};
	for (size_t i = 0; i < ARRAY_LEN(patterns); i++)
		if ((word & patterns[i].mask) == patterns[i].value)
			return true;
	return false;
}

static void decode_vector(uint32_t word, struct instruction *out)
{
	bool adds_vector_lengths = (word & 0xffa0f000) == 0x04205000; /* which may move the stack pointer */
	if (adds_vector_lengths)
		overwrite(out, field_rd(word));
	else if (vector_gives_general_result(word))
		overwrite(out, unless_zero(field_rd(word)));
}

/* clang-format off */
bool arm64_decode(struct str code, uint64_t address, struct instruction *instruction)
{
	struct cursor cursor = cursor_over("code", code, 0);
	uint32_t word = cursor_u32(&cursor);
	if (cursor.failed || address % ARM64_INSTRUCTION_BYTES)
		return false;
	*instruction = (struct instruction){.length = ARM64_INSTRUCTION_BYTES, .via = NO_REGISTER};
	switch (bits(word, 28, 25)) {
	case 0:                           instruction->flow = bit(word, 31) ? FLOW_NEXT : FLOW_TRAP; break; /* SME, udf */
	case 2: case 7: case 15:          decode_vector(word, instruction); break;
	case 4: case 6: case 12: case 14: arm64_decode_transfer(word, instruction); break;
	case 5: case 13:                  decode_registers(word, instruction); break;
	case 8: case 9:                   decode_immediate(word, address, instruction); break;
	case 10: case 11:                 decode_control(word, address, instruction); break;
	default:                          return false;
	}
	return true;
}
/* clang-format on */
