/* Reading a function's instructions, to find where a call of it starts and every way in which it can end. */
#pragma once

#include "binary/binary.h"
#include "unwind/cpu.h"

struct function_exit {
	uint64_t address;
	bool is_return;	 /* otherwise a jump to another function */
	bool is_certain; /* that the jump is taken */
	uint64_t target; /* of a direct jump; else 0 */
};

struct function_code {
	uint64_t entry; /* where its probe goes: see place_probe() */
	bool loops;	/* it jumps back there */
	VEC(struct function_exit) exits;
};

/* Reads the function at `start`, with the parts that the compiler moved elsewhere, such as f.cold. False if
 * any of it cannot be decoded for certain, since a probe within an instruction would break the program. */
bool function_code_init(struct function_code *code, const struct cpu *cpu, struct binary *binary,
			uint64_t start);
void function_code_deinit(struct function_code *code);

/* Where to probe so as to learn that a thread is at `address`, an instruction's start: there, or a few
 * instructions on that change neither the flow nor the stack pointer. 0 if the kernel can probe none. */
uint64_t place_probe(const struct cpu *cpu, struct image *image, uint64_t address);
#define MOST_PROBE_SHIFT 128

/* Appends the addresses to which the binary's direct calls of these functions return, also of calls that get
 * there by tail jumps. It reads all of the binary's code. */
void find_return_sites(const struct cpu *cpu, struct binary *binary, const u64_vec *functions,
		       u64_vec *sites);
