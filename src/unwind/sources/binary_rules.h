/* What a binary says about unwinding one of its addresses, from every source that it has. */
#pragma once

#include "base/arena.h"
#include "binary/binary.h"
#include "unwind/cpu.h"

/* Go's tables, .eh_frame, .debug_frame, and then what is known of code that has none. Keep the result,
 * which lasts as long as `arena`. The binary must have an image. */
struct rule binary_rule(const struct cpu *cpu, struct binary *binary, uint64_t address, struct arena *arena);

/* The same from Go's tables and .eh_frame alone, which is quick. */
struct rule binary_table_rule(const struct cpu *cpu, struct binary *binary, uint64_t address,
			      struct arena *arena);
