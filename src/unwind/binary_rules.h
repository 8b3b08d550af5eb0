/* What a binary says about unwinding one of its addresses, from every source that it has. */
#pragma once

#include "base/arena.h"
#include "binary/binary.h"
#include "unwind/cpu.h"

/* Go's tables, .eh_frame, .debug_frame, and then what is known of code that has none. Keep the result,
 * which lasts as long as `arena`. The binary must have an image. */
struct rule binary_rule(const struct cpu *cpu, struct binary *binary, uint64_t address, struct arena *arena);

/* If the instruction that ends with the byte at `call` is a direct call to a function of this binary, and not
 * to its PLT, gives that function's address. */
bool binary_call_target(const struct cpu *cpu, struct binary *binary, uint64_t call, uint64_t *target);
