#include <dwarf.h>
#include <elf.h>

#include "unwind/cpu.h"
#include "unwind/x86/decode.h"

/* The DWARF numbers, from the System V psABI. */
enum { RAX, RDX, RCX, RBX, RSI, RDI, RBP, RSP, R8, R9, R10, R11, R12, R13, R14, R15, RIP };

#define WORD 8
#define ENDBR64 STR("\xf3\x0f\x1e\xfa")
#define PUSH_FROM_GOT STR("\xff\x35")
#define PUSH_CONSTANT STR("\x68")
#define RETPOLINE_STORE STR("\x4c\x89\x1c\x24")	       /* mov %r11,(%rsp), over what a call has just pushed */
#define FIBER_EXIT STR("\x48\x89\xdc\x48\x8b\x3c\x24") /* mov %rbx,%rsp; mov (%rsp),%rdi */
#define SIGRETURN STR("\x48\xc7\xc0\x0f\x00\x00\x00\x0f\x05")

/* The return address lies under `pushed` more words. */
static struct rule above_words(enum rule_kind kind, int pushed)
{
	return (struct rule){
		.kind = kind, .cfa_register = RSP, .cfa_offset = (pushed + 1) * WORD, .return_slot = -1};
}

/* Whether `code` ends with this opcode and a 32-bit operand. */
static bool ends_with_instruction(struct str code, struct str opcode)
{
	return code.len > sizeof(int32_t) &&
	       str_ends_with(str_head(code, code.len - sizeof(int32_t)), opcode);
}

/* A lazy entry pushes its number and jumps to the first entry, which pushes another word. */
static int pushed_in_plt(struct code_context code)
{
	if (ends_with_instruction(code.before, PUSH_FROM_GOT))
		return 2;
	if (str_starts_with(code.after, RETPOLINE_STORE) || str_ends_with(code.before, RETPOLINE_STORE))
		return 1;
	bool at_indirect_jump = str_starts_with(code.after, STR("\xff\x25"));
	return str_starts_with(code.after, PUSH_FROM_GOT) ||
	       (!at_indirect_jump && ends_with_instruction(code.before, PUSH_CONSTANT));
}

/* glibc's clone and clone3 end their rules before the system call, which returns in two threads:
 * syscall; test %rax,%rax; jl error; jz child; ret */
static bool is_after_clone(struct code_context code)
{
	static const struct str head = STR("\x0f\x05\x48\x85\xc0\x7c"), tail = STR("\x74\x01\xc3");
	for (size_t back = 0; back <= head.len + tail.len && back <= code.before.len; back++) {
		struct str candidate = {code.after.ptr - back, code.after.len + back};
		if (str_strip_prefix(&candidate, head) && str_starts_with(str_skip(candidate, 1), tail))
			return true;
	}
	return false;
}

/* Where the kernel's struct ucontext keeps each register, in words from the stack pointer. */
#define CONTEXT_WORD(word) DW_OP_breg7, (char)((word)*WORD | 0x80), (word)*WORD >> 7
#define IN_CONTEXT(word)                                                                    \
	{                                                                                   \
		PLACE_AT_EXPRESSION, .expression = {(const char[]){CONTEXT_WORD(word)}, 3 } \
	}
static const struct full_rule signal_frame = {
	.is_signal_frame = true,
	.return_column = RIP,
	.cfa = {PLACE_IS_EXPRESSION, .expression = {(const char[]){CONTEXT_WORD(20), DW_OP_deref}, 4}},
	.described = 1 << R12 | 1 << R13 | 1 << R14 | 1 << R15 | 1 << RDI | 1 << RBP | 1 << RBX | 1 << RIP,
	.registers = {[R12] = IN_CONTEXT(9),
		      [R13] = IN_CONTEXT(10),
		      [R14] = IN_CONTEXT(11),
		      [R15] = IN_CONTEXT(12),
		      [RDI] = IN_CONTEXT(13),
		      [RBP] = IN_CONTEXT(15),
		      [RBX] = IN_CONTEXT(16),
		      [RIP] = IN_CONTEXT(21)},
};

static struct rule rule_from_code(struct code_context code, enum linker_code origin)
{
	if (origin == LINKER_PLT)
		return above_words(RULE_OFFSETS, pushed_in_plt(code));
	if (is_after_clone(code))
		return above_words(RULE_AFTER_CLONE, 0);
	/* musl and Go give their signal trampolines no rules. */
	if (str_starts_with(str_skip(code.after, 1), SIGRETURN))
		return (struct rule){.kind = RULE_EXPRESSIONS, .is_trampoline = true, .full = &signal_frame};
	return (struct rule){.kind = RULE_NONE};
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
	struct rule rule = above_words(RULE_OFFSETS, 0);
	rule.cfa_offset = (int32_t)(size + WORD);
	rule.saved[0] = size ? -1 : 0;
	return rule;
}

const struct cpu x86_64_cpu = {
	.machine = EM_X86_64,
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
	.rule_from_code = rule_from_code,
	.is_before_fiber_exit = is_before_fiber_exit,
	.go_rule = go_rule,
};
