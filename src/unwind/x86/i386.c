#include <elf.h>
#include <errno.h>

#include "base/alloc.h"
#include "unwind/x86/decode.h"
#include "unwind/x86/stubs.h"

/* The DWARF numbers, from the System V psABI. */
enum { EAX, ECX, EDX, EBX, ESP, EBP, ESI, EDI, EIP };

#define WORD 4
#define FIBER_EXIT STR("\x8d\x24\x9c\x83\x3c\x24\x00") /* lea (%esp,%ebx,4),%esp; cmpl $0,(%esp) */

/* The kernel's struct sigcontext lies `start` bytes above the stack pointer. */
#define CONTEXT_RULE(start)                                                                                  \
	{                                                                                                    \
		.is_signal_frame = true, .return_column = EIP, .cfa = CFA_AT_STACK(ESP, (start) + 28),       \
		.described = 1 << EDI | 1 << ESI | 1 << EBP | 1 << EBX | 1 << ECX | 1 << EIP, .registers = { \
			[EDI] = AT_STACK(ESP, (start) + 16),                                                 \
			[ESI] = AT_STACK(ESP, (start) + 20),                                                 \
			[EBP] = AT_STACK(ESP, (start) + 24),                                                 \
			[EBX] = AT_STACK(ESP, (start) + 32),                                                 \
			[ECX] = AT_STACK(ESP, (start) + 40),                                                 \
			[EIP] = AT_STACK(ESP, (start) + 56)                                                  \
		}                                                                                            \
	}
static const struct full_rule plain_signal = CONTEXT_RULE(4), popped_signal = CONTEXT_RULE(0),
			      signal_with_info = CONTEXT_RULE(160);

static const struct stub stubs[] = {
	/* pop %eax; mov $SYS_sigreturn,%eax; int $0x80, and the same for rt_sigreturn */
	{STR("\x58\xb8\x77\0\0\0\xcd\x80"), -1, 0, SIGNAL_FRAME(plain_signal)},
	{STR("\x58\xb8\x77\0\0\0\xcd\x80"), 1, 6, SIGNAL_FRAME(popped_signal)},
	{STR("\xb8\xad\0\0\0\xcd\x80"), -1, 6, SIGNAL_FRAME(signal_with_info)},
	/* musl's new thread: mov %ebp,%eax; xor %ebp,%ebp; call *%eax; mov %eax,%ebx; xor %eax,%eax; inc %eax
	 */
	{STR("\x89\xe8\x31\xed\xff\xd0\x89\xc3\x31\xc0\x40"), 0, 13, {.kind = RULE_OUTERMOST}},
};

static struct rule rule_from_code(struct code_context code, enum linker_code origin)
{
	if (origin == LINKER_PLT)
		return (struct rule)ABOVE_BYTES(RULE_OFFSETS, ESP, (x86_pushed_in_plt(code) + 1) * WORD);
	return x86_stub_rule(stubs, ARRAY_LEN(stubs), code);
}

/* The kernel keeps this error in eax until it has a result. */
static unsigned system_call_length(const struct snapshot *snapshot)
{
	return (uint32_t)snapshot->registers[EAX] == (uint32_t)-ENOSYS ? 2 : 0;
}

/* In glibc's makecontext. */
static bool is_before_fiber_exit(struct str code)
{
	return str_starts_with(str_skip(code, 1), FIBER_EXIT);
}

static struct rule go_rule(uint32_t size)
{
	return (struct rule)ABOVE_BYTES(RULE_OFFSETS, ESP, (int32_t)(size + WORD));
}

const struct cpu i386_cpu = {
	.machine = EM_386,
	.narrow = &i386_cpu,
	.word_size = WORD,
	.stack_alignment = 16,
	.page_size = 4096,
	.code_address_mask = UINT32_MAX,
	.program_counter = EIP,
	.stack_pointer = ESP,
	.return_address = EIP,
	.result = EAX,
	.preserved_count = 4,
	.preserved = {EBP, EBX, ESI, EDI},
	/* In the order of enum perf_event_x86_regs. */
	.perf_mask = 0x1ff,
	.dwarf_of_perf_bit = {EAX, EBX, ECX, EDX, ESI, EDI, EBP, ESP, EIP},
	.perf_bits = 9,
	.decode = i386_decode,
	.shortest_call = 2,
	.longest_call = 7,
	.system_call_length = system_call_length,
	.rule_from_code = rule_from_code,
	.is_before_fiber_exit = is_before_fiber_exit,
	.go_rule = go_rule,
};
