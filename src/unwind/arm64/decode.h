/* A64 instructions in the terms of unwind/instruction.h. */
#pragma once

#include "unwind/instruction.h"

/* The DWARF numbers, from Arm's AADWARF64. The general registers have their own numbers. */
enum { ARM64_FP = 29, ARM64_LR, ARM64_SP, ARM64_PC, ARM64_VG = 46 };

#define ARM64_INSTRUCTION_BYTES 4

bool arm64_decode(struct str code, uint64_t address, struct instruction *instruction);
