#include <elf.h>
#include <errno.h>

#include "unwind/x86/decode.h"
#include "unwind/x86/luajit.h"
#include "unwind/x86/stubs.h"

/* The DWARF numbers, from the System V psABI. */
enum { RAX, RDX, RCX, RBX, RSI, RDI, RBP, RSP, R8, R9, R10, R11, R12, R13, R14, R15, RIP };

#define WORD 8
#define ENDBR64 STR("\xf3\x0f\x1e\xfa")
#define FIBER_EXIT STR("\x48\x89\xdc\x48\x8b\x3c\x24") /* mov %rbx,%rsp; mov (%rsp),%rdi */

/* Where the kernel's struct ucontext keeps each register. */
static const struct full_rule signal_frame = {
	.is_signal_frame = true,
	.return_column = RIP,
	.cfa = CFA_AT_STACK(RSP, 20 * WORD),
	.described = 1 << R12 | 1 << R13 | 1 << R14 | 1 << R15 | 1 << RDI | 1 << RBP | 1 << RBX | 1 << RIP,
	.registers = {[R12] = AT_STACK(RSP, 9 * WORD),
		      [R13] = AT_STACK(RSP, 10 * WORD),
		      [R14] = AT_STACK(RSP, 11 * WORD),
		      [R15] = AT_STACK(RSP, 12 * WORD),
		      [RDI] = AT_STACK(RSP, 13 * WORD),
		      [RBP] = AT_STACK(RSP, 15 * WORD),
		      [RBX] = AT_STACK(RSP, 16 * WORD),
		      [RIP] = AT_STACK(RSP, 21 * WORD)},
};

/* The system call in clone returns in two threads. */
#define MUSL_CLONE STR("\x0f\x05\x85\xc0\x75?\x31\xed\x5f\x41\xff\xd1")

static const struct stub stubs[] = {
	/* glibc's: syscall; test %rax,%rax; jl error; jz child; ret */
	{STR("\x0f\x05\x48\x85\xc0\x7c?\x74\x01\xc3"), 0, 9, ABOVE_BYTES(RULE_AFTER_CLONE, RSP, WORD)},
	/* musl's: syscall; test %eax,%eax; jnz parent; xor %ebp,%ebp; pop %rdi; call *%r9; then it exits */
	{MUSL_CLONE, 0, 5, ABOVE_BYTES(RULE_AFTER_CLONE, RSP, WORD)},
	{MUSL_CLONE, 6, 20, {.kind = RULE_OUTERMOST}},
	/* The signal trampolines of musl and Go: mov $SYS_rt_sigreturn,%rax; syscall */
	{STR("\x48\xc7\xc0\x0f\0\0\0\x0f\x05"), -1, 7, SIGNAL_FRAME(signal_frame)},
};

static struct rule rule_from_code(struct code_context code, enum linker_code origin)
{
	if (origin == LINKER_PLT)
		return (struct rule)ABOVE_BYTES(RULE_OFFSETS, RSP, (x86_pushed_in_plt(code) + 1) * WORD);
	return x86_stub_rule(stubs, ARRAY_LEN(stubs), code);
}

/* The instruction leaves its end in rcx, and the kernel keeps this error in rax until it has a result. */
static unsigned system_call_length(const struct snapshot *snapshot)
{
	return snapshot->registers[RAX] == (uint64_t)-ENOSYS && snapshot->registers[RCX] == snapshot->pc ? 2
													 : 0;
}

/* glibc's __start_context, which a stripped libc does not name. */
static bool is_before_fiber_exit(struct str code)
{
	code = str_skip(code, 1);
	str_strip_prefix(&code, ENDBR64);
	return str_starts_with(code, FIBER_EXIT);
}

/* Every Go function that has a frame keeps the frame pointer right under its return address. */
static struct rule go_rule(uint32_t size)
{
	struct rule rule = ABOVE_BYTES(RULE_OFFSETS, RSP, (int32_t)(size + WORD));
	rule.saved[0] = size ? -1 : 0;
	return rule;
}

const struct cpu x86_64_cpu = {
	.machine = EM_X86_64,
	.narrow = &i386_cpu,
	.word_size = WORD,
	.stack_alignment = 16,
	.page_size = 4096,
	.code_address_mask = UINT64_MAX,
	.program_counter = RIP,
	.stack_pointer = RSP,
	.return_address = RIP,
	.result = RAX,
	.preserved_count = 6,
	.preserved = {RBP, RBX, R12, R13, R14, R15},
	/* In the order of enum perf_event_x86_regs. Between RIP and R8 lie the flags and six segment
	   registers. */
	.perf_mask = 0xff01ff,
	.dwarf_of_perf_bit = {RAX, RBX, RCX, RDX, RSI, RDI, RBP, RSP, RIP, [9 ... 15] = NO_REGISTER, R8, R9,
			      R10, R11, R12, R13, R14, R15},
	.perf_bits = 24,
	.decode = x86_64_decode,
	.shortest_call = 2,
	.longest_call = 8,
	.system_call_length = system_call_length,
	.rule_from_code = rule_from_code,
	.is_before_fiber_exit = is_before_fiber_exit,
	.rule_in_runtime = x86_64_luajit_rule,
	.go_rule = go_rule,
};
