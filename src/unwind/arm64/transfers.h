/* A64's loads and stores. */
#pragma once

#include "unwind/instruction.h"

void arm64_decode_transfer(uint32_t word, struct instruction *out);
