/* All that Cairn knows of one kind of CPU. To add one, write its descriptor in a folder, and list it in
 * cpu.c.
 */
#pragma once

#include "unwind/instruction.h"
#include "unwind/rule.h"
#include "unwind/snapshot.h"

#define CODE_CONTEXT 32

/* The machine code around an address, in one piece: up to CODE_CONTEXT bytes before it, and from it on. */
struct code_context {
	struct str before, after;
};

/* Code that linkers make, often without unwind rules. */
enum linker_code { LINKER_NONE, LINKER_PLT };

struct program;

struct cpu {
	const struct cpu *narrow;   /* that of the 32-bit programs which it runs, or NULL */
	uint16_t machine;	    /* EM_X86_64 and so on */
	uint8_t word_size;	    /* 4 or 8; the low byte comes first */
	uint8_t stack_alignment;    /* at a call, as the ABI has it */
	uint32_t page_size;	    /* the smallest that its kernels use */
	uint64_t code_address_mask; /* strips the signature from a return address, and leaves others alone */

	/* DWARF numbers. */
	uint8_t program_counter, stack_pointer;
	uint8_t return_address; /* the link register; where a call pushes the address, the program counter */
	uint8_t result;		/* of a function, and of a system call */
	uint8_t vector_length;	/* which the sizes of some frames depend on; 0 if there is none */
	uint8_t preserved_count;
	uint8_t preserved[MAX_PRESERVED]; /* what a callee saves; the frame pointer comes first */

	/* The saved frame pointer and return address may lie anywhere in a frame, and not only at its top. */
	bool places_frame_record_freely;

	/* The kernel's registers in a perf sample. */
	uint64_t perf_mask;	       /* the sample_regs_user to ask for */
	uint8_t dwarf_of_perf_bit[64]; /* NO_REGISTER for those that DWARF lacks */
	uint8_t perf_bits;	       /* how many entries of that are filled */

	/* Decodes the instruction at the start of `code`, which lies at `address`. False if it is none. */
	bool (*decode)(struct str code, uint64_t address, struct instruction *instruction);
	uint8_t shortest_call, longest_call; /* in bytes */

	/* In a system call, the length of its instruction, which the pc is just past; else 0. It may be NULL.
	 */
	unsigned (*system_call_length)(const struct snapshot *snapshot);

	/* For an address that the tables leave out: the rule of code that does not keep to the calling
	 * convention, such as a PLT, a signal trampoline or the start of a thread. Else RULE_NONE. */
	struct rule (*rule_from_code)(struct code_context code, enum linker_code origin);
	/* Whether the second byte of `code` is where a fiber's entry function returns to. */
	bool (*is_before_fiber_exit)(struct str code);
	/* For the code of a runtime that defeats the flow analysis; else RULE_NONE. It may be NULL. */
	struct rule (*rule_in_runtime)(struct program *program, uint64_t address, bool is_generated);
	/* The rule in a Go function whose tables say that it has moved the stack pointer by `size`. */
	struct rule (*go_rule)(uint32_t size);
};

extern const struct cpu x86_64_cpu, i386_cpu, arm64_cpu;

/* NULL for a CPU that Cairn cannot unwind. */
const struct cpu *cpu_find(uint16_t machine);

static inline bool cpu_has_link_register(const struct cpu *cpu)
{
	return cpu->return_address != cpu->program_counter;
}

/* The calls that can end at an address. On some CPUs its bytes may be read in several ways. */
struct calls {
	uint8_t direct_length, indirect_length; /* 0 if there is no such call */
	uint64_t target;			/* of the direct one */
};

/* `code` ends at `return_address`. */
struct calls cpu_calls_before(const struct cpu *cpu, struct str code, uint64_t return_address);

/* The snapshot of a 32-bit program, with its registers numbered as `cpu->narrow` has them. */
struct snapshot cpu_narrow_snapshot(const struct cpu *cpu, const struct snapshot *snapshot);

/* Sets the pc and registers of `snapshot` from a perf sample. `values` holds 8 bytes, in this machine's byte
 * order, for each bit of `mask`. False if they lack the pc or the stack pointer. */
bool cpu_load_perf_registers(const struct cpu *cpu, uint64_t mask, struct str values,
			     struct snapshot *snapshot);
