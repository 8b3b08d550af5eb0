/*
 * A trace is jumped to, and never returns. It runs in the interpreter's frame, which has a fixed size, and
 * moves the stack pointer further for its own spills. A trace that loops does that just before it stores its
 * number in the VM's state, and any other undoes it just before the jump at its end.
 */
#include "unwind/x86/luajit.h"

#include "base/cursor.h"

/* CFRAME_SIZE_JIT in lj_frame.h. */
#define FRAME_BYTES 96
#define SAVED_AT_EXIT_BYTES 256
#define MAX_INNER_JUMP 256
#define MAX_HEAD_BYTES 256
#define MAX_TRACE_BYTES (16 << 10)
#define MAX_TRACE_NUMBER 0xffff

/* movl $number,offset(%r14), or in builds with 32-bit pointers at an absolute address. */
static bool stores_trace_number(struct str code)
{
	if (!str_strip_prefix(&code, STR("\x41\xc7\x86")) && !str_strip_prefix(&code, STR("\xc7\x04\x25")))
		return false;
	struct cursor operands = cursor_over("trace", code, 0);
	cursor_skip(&operands, sizeof(int32_t));
	return cursor_u32(&operands) - 1 < MAX_TRACE_NUMBER;
}

/* What the instruction adds to the stack pointer. */
static int64_t stack_change(const struct cpu *cpu, const struct instruction *instruction)
{
	const struct effect *effect = &instruction->effects[0];
	bool adds = instruction->effect_count == 1 && effect->kind == EFFECT_COPY &&
		    effect->reg == cpu->stack_pointer && effect->base == cpu->stack_pointer;
	return adds ? effect->offset : 0;
}

static int64_t spills_at_head(struct program *program, uint64_t head)
{
	static const uint8_t lengths[] = {4, 7};
	struct instruction before;
	for (size_t i = 0; i < ARRAY_LEN(lengths); i++)
		if (program_decode(program, head - lengths[i], &before) && before.length == lengths[i] &&
		    stack_change(program->cpu, &before))
			return -stack_change(program->cpu, &before);
	return 0;
}

static bool stays_in_trace(struct program *program, uint64_t address, const struct instruction *jump)
{
	struct instruction first;
	return jump->target - address <= MAX_INNER_JUMP &&
	       !stores_trace_number(program_bytes(program, jump->target)) &&
	       program_decode(program, jump->target, &first) && !stack_change(program->cpu, &first);
}

/* Negative if the address is not in the trace. */
static int64_t spills_at(struct program *program, uint64_t head, uint64_t address)
{
	int64_t given_back = 0;
	struct instruction next;
	for (uint64_t at = head; at - head < MAX_TRACE_BYTES && program_decode(program, at, &next);
	     at += next.length) {
		if (next.flow == FLOW_RETURN || next.flow == FLOW_TRAP)
			break;
		if (next.flow != FLOW_JUMP || stays_in_trace(program, at, &next)) {
			given_back = stack_change(program->cpu, &next);
			continue;
		}
		if (address >= at + next.length)
			break;
		return !given_back ? spills_at_head(program, head) : address < at ? given_back : 0;
	}
	return -1;
}

/* The interpreter has pushed %rbp, %rbx, %r15 and %r14, and stored %r12 and %r13 at the frame's end. */
static struct rule under_interpreter(const struct cpu *cpu, int64_t bytes)
{
	return (struct rule){.kind = RULE_OFFSETS,
			     .is_derived = true,
			     .cfa_register = cpu->stack_pointer,
			     .cfa_offset = (int32_t)bytes + FRAME_BYTES,
			     .return_slot = -1,
			     .saved = {-1, -2, -9, -10, -4, -3}};
}

static int64_t spills_after_head(struct program *program, uint64_t address)
{
	uint64_t head = address;
	for (struct str code; !stores_trace_number(code = program_bytes(program, head)); head--)
		if (!code.len || address - head == MAX_TRACE_BYTES)
			return -1;
	return spills_at(program, head, address);
}

/* A side trace takes over its parent's registers and frame before it stores its number. */
static int64_t spills_before_head(struct program *program, uint64_t address)
{
	int64_t to_come = 0;
	struct instruction next;
	for (uint64_t at = address; at - address < MAX_HEAD_BYTES && program_decode(program, at, &next) &&
				    (next.flow == FLOW_NEXT || next.flow == FLOW_BRANCH);
	     at += next.length) {
		if (stores_trace_number(program_bytes(program, at))) {
			int64_t spills = spills_at(program, at, at);
			return spills < 0 ? spills : spills - to_come;
		}
		to_come -= stack_change(program->cpu, &next);
	}
	return -1;
}

static struct rule rule_in_trace(struct program *program, uint64_t address)
{
	int64_t spills = spills_after_head(program, address);
	if (spills < 0)
		spills = spills_before_head(program, address);
	return spills < 0 || spills > MAX_TRACE_BYTES ? (struct rule){.kind = RULE_NONE}
						      : under_interpreter(program->cpu, spills);
}

/* lj_vm_exit_handler saves all registers under the trace's frame, calls lj_trace_exit, and goes on with
 * mov L->cframe,%rcx; and $-4,%rcx. The rule holds for a trace without spills, as most are. For others it
 * points among the spills, and is refused for finding no return address. */
static struct rule rule_in_exit_handler(struct program *program, uint64_t address)
{
	struct str code = program_bytes(program, address + 1);
	if (!str_strip_prefix(&code, STR("\x48\x8b\x4d")) ||
	    !str_starts_with(str_skip(code, 1), STR("\x48\x83\xe1\xfc")))
		return (struct rule){.kind = RULE_NONE};
	return under_interpreter(program->cpu, SAVED_AT_EXIT_BYTES);
}

struct rule x86_64_luajit_rule(struct program *program, uint64_t address, bool is_generated)
{
	return is_generated ? rule_in_trace(program, address) : rule_in_exit_handler(program, address);
}
