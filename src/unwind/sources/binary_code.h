/* A binary's code, as the flow analysis takes it. */
#pragma once

#include "binary/binary.h"
#include "unwind/flow/program.h"

/* The binary must have an image, and outlive the program. Unless `has_tables`, it looks as it would without
 * its unwind tables. */
struct program binary_program(const struct cpu *cpu, struct binary *binary, bool has_tables);
