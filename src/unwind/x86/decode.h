/* The decoders of x86-64 and i386. */
#pragma once

#include "unwind/instruction.h"

bool x86_64_decode(struct str code, uint64_t address, struct instruction *instruction);
bool i386_decode(struct str code, uint64_t address, struct instruction *instruction);
