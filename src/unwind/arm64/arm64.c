#include <dwarf.h>
#include <elf.h>

#include "base/cursor.h"
#include "unwind/arm64/decode.h"
#include "unwind/cpu.h"

#define WORD 8

#define NOP 0xd503201f
#define BTI_C 0xd503245f
#define SVC 0xd4000001
#define MOV_X8(number) (0xd2800008 | (number) << 5) /* which system call the next svc makes */
#define PUSH_X16_AND_LR 0xa9bf7bf0
#define PUSH_IN_RESOLVER 0xa9b327e8 /* stp x8, x9, [sp, #-208]! */
#define BR_X17 0xd61f0220
#define MOV_X19_TO_X0 0xaa1303e0

enum { SYS_RT_SIGRETURN = 139, SYS_CLONE = 220, SYS_CLONE3 = 435 };

/* The instruction that starts so many bytes from the address, or 0. */
static uint32_t instruction_at(struct code_context code, int offset)
{
	struct cursor cursor = cursor_over("code", str_between(code.before.ptr, str_end(code.after)), 0);
	cursor_skip(&cursor, code.before.len + (uint64_t)offset);
	return cursor_u32(&cursor);
}

static struct rule in_link_register(enum rule_kind kind, int32_t pushed_bytes)
{
	return (struct rule){.kind = kind, .cfa_register = ARM64_SP, .cfa_offset = pushed_bytes};
}

/* The first entry, through which lazy ones go, pushes two words and ends four instructions later. */
static int32_t pushed_in_plt(struct code_context code)
{
	for (int offset = -4; offset >= -16 && instruction_at(code, offset) != BR_X17; offset -= 4)
		if (instruction_at(code, offset) == PUSH_X16_AND_LR)
			return 2 * WORD;
	return 0;
}

/* A linker puts one of these between a call and a target that is out of its reach. */
static bool is_in_veneer(struct code_context code)
{
	static const struct veneer {
		int length;
		uint32_t masks[4], values[4];
	} veneers[] = {
		/* adrp x16; add x16, x16, #offset; br x16 */
		{3, {0x9f00001f, 0xffc003ff, UINT32_MAX}, {0x90000010, 0x91000210, 0xd61f0200}},
		/* ldr x16, address; br x16 */
		{2, {0xff00001f, UINT32_MAX}, {0x58000010, 0xd61f0200}},
		/* ldr x16, distance; adr x17, .; add x16, x16, x17; br x16 */
		{4,
		 {0xff00001f, UINT32_MAX, UINT32_MAX, UINT32_MAX},
		 {0x58000010, 0x10000011, 0x8b110210, 0xd61f0200}},
	};
	for (const struct veneer *veneer = veneers; veneer < veneers + ARRAY_LEN(veneers); veneer++) {
		for (int first = 0; first > -veneer->length; first--) {
			int i = 0;
			while (i < veneer->length && (instruction_at(code, 4 * (first + i)) &
						      veneer->masks[i]) == veneer->values[i])
				i++;
			if (i == veneer->length)
				return true;
		}
	}
	return false;
}

static bool is_system_call(struct code_context code, int offset, uint32_t number)
{
	return instruction_at(code, offset) == MOV_X8(number) && instruction_at(code, offset + 4) == SVC;
}

/* The system call returns in two threads, which part within two instructions. */
static bool is_after_clone(struct code_context code)
{
	for (int offset = -8; offset >= -12; offset -= 4)
		if (is_system_call(code, offset, SYS_CLONE) || is_system_call(code, offset, SYS_CLONE3))
			return true;
	return false;
}

/* Where the kernel's struct rt_sigframe keeps each register, in bytes from the stack pointer. */
#define CONTEXT_OFFSET(number) (312 + (number)*WORD)
#define CONTEXT_ADDRESS(number) \
	DW_OP_breg31, (char)(CONTEXT_OFFSET(number) | 0x80), CONTEXT_OFFSET(number) >> 7
#define IN_CONTEXT(number) \
	[number] = {PLACE_AT_EXPRESSION, .expression = {(const char[]){CONTEXT_ADDRESS(number)}, 3}}
static const struct full_rule signal_frame = {
	.is_signal_frame = true,
	.return_column = ARM64_PC,
	.cfa = {PLACE_IS_EXPRESSION,
		.expression = {(const char[]){CONTEXT_ADDRESS(ARM64_SP), DW_OP_deref}, 4}},
	.described = UINT64_C(0xfff) << 19 | UINT64_C(1) << ARM64_PC,
	.registers = {IN_CONTEXT(19), IN_CONTEXT(20), IN_CONTEXT(21), IN_CONTEXT(22), IN_CONTEXT(23),
		      IN_CONTEXT(24), IN_CONTEXT(25), IN_CONTEXT(26), IN_CONTEXT(27), IN_CONTEXT(28),
		      IN_CONTEXT(ARM64_FP), IN_CONTEXT(ARM64_LR), IN_CONTEXT(ARM64_PC)},
};

static struct rule rule_from_code(struct code_context code, enum linker_code origin)
{
	if (origin == LINKER_PLT)
		return in_link_register(RULE_OFFSETS, pushed_in_plt(code));
	if (is_in_veneer(code))
		return in_link_register(RULE_OFFSETS, 0);
	/* The tables of glibc's _dl_runtime_resolve begin one instruction late. */
	if ((instruction_at(code, 0) == NOP || instruction_at(code, 0) == BTI_C) &&
	    instruction_at(code, 4) == PUSH_IN_RESOLVER)
		return in_link_register(RULE_OFFSETS, 2 * WORD);
	if (is_after_clone(code))
		return in_link_register(RULE_AFTER_CLONE, 0);
	/* The vDSO gives its signal trampoline no rules. The address is the byte before it, or within it. */
	bool is_returned_to = is_system_call(code, 1, SYS_RT_SIGRETURN);
	if (is_returned_to || is_system_call(code, 0, SYS_RT_SIGRETURN) ||
	    is_system_call(code, -4, SYS_RT_SIGRETURN))
		return (struct rule){
			.kind = RULE_EXPRESSIONS, .is_trampoline = is_returned_to, .full = &signal_frame};
	return (struct rule){.kind = RULE_NONE};
}

/* glibc's __startcontext, which a stripped libc does not name: mov x0, x19; cbnz x0, setcontext */
static bool is_before_fiber_exit(struct str after)
{
	struct code_context code = {str_head(after, 0), after};
	uint32_t first = instruction_at(code, 1);
	int start = first == NOP || first == BTI_C ? 5 : 1;
	return instruction_at(code, start) == MOV_X19_TO_X0 &&
	       (instruction_at(code, start + 4) & 0xfff8001f) == 0xb5f80000;
}

/* A Go function that has a frame keeps its return address at the bottom, and the frame pointer under that. */
static struct rule go_rule(uint32_t size)
{
	struct rule rule = in_link_register(RULE_OFFSETS, (int32_t)size);
	rule.return_slot = -(int32_t)(size / WORD);
	rule.saved[0] = size ? -1 : 0;
	return rule;
}

const struct cpu arm64_cpu = {
	.machine = EM_AARCH64,
	.word_size = WORD,
	.stack_alignment = 16,
	.page_size = 4096,
	/* Linux gives a process addresses above 48 bits only if it asks for them. */
	.code_address_mask = (UINT64_C(1) << 48) - 1,
	.program_counter = ARM64_PC,
	.stack_pointer = ARM64_SP,
	.return_address = ARM64_LR,
	.vector_length = ARM64_VG,
	.result = 0,
	.preserved_count = 11,
	.preserved = {ARM64_FP, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28},
	.places_frame_record_freely = true,
	/* enum perf_event_arm_regs has DWARF's numbers. */
	.perf_mask = (UINT64_C(1) << (ARM64_PC + 1)) - 1,
	.dwarf_of_perf_bit = {0,
			      1,
			      2,
			      3,
			      4,
			      5,
			      6,
			      7,
			      8,
			      9,
			      10,
			      11,
			      12,
			      13,
			      14,
			      15,
			      16,
			      17,
			      18,
			      19,
			      20,
			      21,
			      22,
			      23,
			      24,
			      25,
			      26,
			      27,
			      28,
			      29,
			      30,
			      31,
			      32,
			      [33 ... ARM64_VG - 1] = NO_REGISTER,
			      VECTOR_LENGTH_REGISTER},
	.perf_bits = ARM64_VG + 1,
	.decode = arm64_decode,
	.shortest_call = ARM64_INSTRUCTION_BYTES,
	.longest_call = ARM64_INSTRUCTION_BYTES,
	.rule_from_code = rule_from_code,
	.is_before_fiber_exit = is_before_fiber_exit,
	.go_rule = go_rule,
};
