#include <elf.h>

#include "unwind/cpu.h"

/* The DWARF numbers, from the System V psABI. */
enum { RAX, RDX, RCX, RBX, RSI, RDI, RBP, RSP, R8, R9, R10, R11, R12, R13, R14, R15, RIP };

const struct cpu x86_64_cpu = {
	.machine = EM_X86_64,
	.stack_pointer = RSP,
	.frame_pointer = RBP,
	.return_address = RIP,
	.preserved = {RBP, RBX, R12, R13, R14, R15},
	/* In the order of enum perf_event_x86_regs. Between RIP and R8 lie the flags and six segment
	   registers. */
	.perf_mask = 0xff01ff,
	.dwarf_of_perf_bit = {RAX, RBX, RCX, RDX, RSI, RDI, RBP, RSP, RIP, [9 ... 15] = NO_REGISTER, R8, R9,
			      R10, R11, R12, R13, R14, R15},
	.perf_bits = 24,
};
