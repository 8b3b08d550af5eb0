/*
 * Splits an x86 instruction into its fields: prefixes, an opcode in one of several maps, a ModRM byte that
 * names a register and a register or a place in memory, and an immediate.
 *
 * The length of an instruction follows from its opcode's map and a small table, so new vector instructions
 * need no change here.
 */
#pragma once

#include "unwind/instruction.h"

/* As instructions number them. */
enum { X86_AX, X86_CX, X86_DX, X86_BX, X86_SP, X86_BP, X86_SI, X86_DI, X86_R11 = 11 };

enum x86_map { X86_MAP_PLAIN, X86_MAP_0F, X86_MAP_0F38, X86_MAP_0F3A, X86_MAP_HALF_FLOAT = 5 };

struct x86_encoding {
	uint8_t length, map, opcode;
	uint8_t operand_size; /* 2, 4 or 8, unless the opcode says bytes */
	uint8_t repeat;	      /* the prefix 0xf2 or 0xf3, or 0 */
	bool has_rex, is_vex; /* the second also stands for EVEX and XOP */
	uint8_t reg, vex_register, opcode_register;

	/* The other operand is the register `rm`, or lies at base + displacement. */
	bool is_memory;
	bool is_indexed;  /* or at an address that has more to it: an index, a segment, another size */
	uint8_t rm, base; /* the base may be NO_REGISTER */
	int64_t displacement, immediate;
};

/* False if `code` does not start with a whole instruction. */
bool x86_split(struct str code, uint64_t address, bool is_64, struct x86_encoding *encoding);
