/* All that the unwinder knows of one kind of CPU. To add one, write its descriptor and list it in cpu.c. */
#pragma once

#include "unwind/rule.h"

#define NO_REGISTER 0xff
#define CODE_CONTEXT 16

/* The machine code around an address, in one piece: up to CODE_CONTEXT bytes before it, and from it on. */
struct code_context {
	struct str before, after;
};

/* Code that linkers make, often without unwind rules. */
enum linker_code { LINKER_NONE, LINKER_PLT, LINKER_INIT };

struct cpu {
	uint16_t machine; /* EM_X86_64 and so on */

	/* DWARF numbers. */
	uint8_t stack_pointer, syscall_result;
	uint8_t return_address;		  /* the column of the unwind tables, which also stands for the pc */
	uint8_t preserved[MAX_PRESERVED]; /* what a callee saves; the frame pointer comes first */

	/* The kernel's registers in a perf sample. */
	uint64_t perf_mask;	       /* the sample_regs_user to ask for */
	uint8_t dwarf_of_perf_bit[64]; /* NO_REGISTER for those that DWARF lacks */
	uint8_t perf_bits;	       /* how many entries of that are filled */

	/* A rule for an address that the tables leave out, from the instructions there; else RULE_NONE. */
	struct rule (*rule_from_code)(struct code_context code, enum linker_code origin);
	/* Whether the second byte of `code` is where a fiber's entry function returns to. */
	bool (*is_before_fiber_exit)(struct str code);
	/* If `code` ends with a direct call, gives the distance from there to its target. */
	bool (*call_distance)(struct str code, int64_t *distance);
};

extern const struct cpu x86_64_cpu;

/* NULL for a CPU that Cairn cannot unwind. */
const struct cpu *cpu_find(uint16_t machine);

/* Sets the pc and registers of `snapshot` from a perf sample. `values` holds 8 bytes, in this machine's byte
 * order, for each bit of `mask`. False if they lack the pc or the stack pointer. */
bool cpu_load_perf_registers(const struct cpu *cpu, uint64_t mask, struct str values,
			     struct snapshot *snapshot);
