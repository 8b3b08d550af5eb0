/* The fields of an A64 instruction, by the bit numbers and names of Arm's Architecture Reference Manual. */
#pragma once

#include "unwind/instruction.h"

/* As a register, 31 is the stack pointer in some operands, and reads as zero in the others. */
#define SP_OR_ZERO 31

static inline uint32_t bits(uint32_t word, unsigned high, unsigned low)
{
	return word << (31 - high) >> (31 - high + low);
}

static inline int64_t signed_bits(uint32_t word, unsigned high, unsigned low)
{
	return (int32_t)(word << (31 - high)) >> (31 - high + low);
}

static inline bool bit(uint32_t word, unsigned number)
{
	return word >> number & 1;
}

static inline uint8_t field_rd(uint32_t word)
{
	return (uint8_t)bits(word, 4, 0);
}

static inline uint8_t field_rn(uint32_t word)
{
	return (uint8_t)bits(word, 9, 5);
}

static inline uint8_t field_rm(uint32_t word)
{
	return (uint8_t)bits(word, 20, 16);
}

/* For an operand in which 31 reads as zero. */
static inline uint8_t unless_zero(uint8_t reg)
{
	return reg == SP_OR_ZERO ? NO_REGISTER : reg;
}

static inline void overwrite(struct instruction *out, uint8_t reg)
{
	if (reg != NO_REGISTER)
		out->overwritten |= UINT64_C(1) << reg;
}
