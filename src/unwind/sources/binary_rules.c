#include "unwind/sources/binary_rules.h"

#include "unwind/dwarf/cfi.h"

/* glibc's is 70 bytes. */
#define MAX_ENTRY_STUB 128

static struct code_context code_around(struct image *image, uint64_t address)
{
	struct str code = image_bytes_at(image, address - CODE_CONTEXT, 2 * CODE_CONTEXT);
	if (code.len > CODE_CONTEXT)
		return (struct code_context){str_head(code, CODE_CONTEXT), str_skip(code, CODE_CONTEXT)};
	code = image_bytes_at(image, address, CODE_CONTEXT);
	return (struct code_context){str_head(code, 0), code};
}

static enum linker_code linker_code_at(const struct image *image, uint64_t address)
{
	static const char *const sections[] = {".plt", ".plt.sec", ".plt.got", ".iplt"};
	for (size_t i = 0; i < ARRAY_LEN(sections); i++) {
		GElf_Shdr header;
		if (image_section(image, sections[i], &header) && address - header.sh_addr < header.sh_size)
			return LINKER_PLT;
	}
	return LINKER_NONE;
}

/* The dynamic loader and musl start in a few instructions that have no rules. They may run into the function
 * that they call. */
static bool is_in_entry_stub(const struct cpu *cpu, struct image *image, uint64_t address)
{
	if (!image->entry || address - image->entry >= MAX_ENTRY_STUB)
		return false;
	struct str code = image_bytes_at(image, image->entry, MAX_ENTRY_STUB);
	struct instruction next;
	for (uint64_t at = image->entry; cpu->decode(str_skip(code, at - image->entry), at, &next);) {
		at += next.length;
		if (at > address)
			return true;
		if (!flow_goes_on(next.flow) || (next.flow == FLOW_CALL && next.target - at < CODE_CONTEXT))
			break;
	}
	return false;
}

static bool calls_other_stack(const struct cpu *cpu, struct binary *binary, uint64_t address)
{
	struct calls calls =
		cpu_calls_before(cpu, code_around(binary_image(binary), address + 1).before, address + 1);
	struct go_frame callee;
	return calls.direct_length && binary_go_frame(binary, calls.target, &callee) &&
	       callee.switches_stack && !callee.is_outermost;
}

static struct rule go_rule(const struct cpu *cpu, struct binary *binary, uint64_t address,
			   const struct go_frame *frame)
{
	if (frame->is_outermost)
		return (struct rule){.kind = RULE_OUTERMOST};
	if (frame->grows_stack)
		return (struct rule){.kind = RULE_GOROUTINE};
	struct rule rule = cpu->go_rule(frame->size);
	if (frame->switches_stack)
		rule.kind = frame->size ? RULE_OTHER_STACK : RULE_OTHER_STACK_BARE;
	else
		rule.calls_other_stack = calls_other_stack(cpu, binary, address);
	rule.is_callback = frame->is_callback && !cpu_has_link_register(cpu);
	return rule;
}

struct rule binary_rule(const struct cpu *cpu, struct binary *binary, uint64_t address, struct arena *arena)
{
	struct go_frame go_frame;
	if (binary_go_frame(binary, address, &go_frame))
		return go_rule(cpu, binary, address, &go_frame);

	/* Reading the code costs a page fault, so it is left alone within a row. */
	struct rule rule;
	uint64_t row_end;
	bool has_rule = cfi_rule(cpu, binary_eh_frame(binary), address, arena, &rule, &row_end);
	bool is_leaf = has_rule && rule.kind == RULE_OFFSETS && !rule.return_slot;
	if (has_rule && row_end != address + 1 && !is_leaf)
		return rule;

	struct image *image = binary_image(binary);
	struct code_context code = code_around(image, address);
	if (cpu->is_before_fiber_exit(code.after))
		return (struct rule){.kind = RULE_OUTERMOST, .is_trampoline = true};
	if (has_rule && !is_leaf)
		return rule;
	struct rule from_code = cpu->rule_from_code(code, linker_code_at(image, address));
	/* With a link register, the tables of clone take the new thread for its parent, and others leave out
	 * what a PLT has pushed. */
	if (has_rule)
		return from_code.kind == RULE_AFTER_CLONE || from_code.cfa_offset > rule.cfa_offset
			       ? from_code
			       : rule;
	if (from_code.kind != RULE_NONE)
		return from_code;
	if (cfi_rule(cpu, binary_debug_frame(binary), address, arena, &rule, &row_end))
		return rule;
	return is_in_entry_stub(cpu, image, address) ? (struct rule){.kind = RULE_OUTERMOST} : from_code;
}

struct rule binary_table_rule(const struct cpu *cpu, struct binary *binary, uint64_t address,
			      struct arena *arena)
{
	struct go_frame go_frame;
	struct rule rule;
	uint64_t row_end;
	if (binary_go_frame(binary, address, &go_frame))
		return go_rule(cpu, binary, address, &go_frame);
	if (cfi_rule(cpu, binary_eh_frame(binary), address, arena, &rule, &row_end))
		return rule;
	return (struct rule){.kind = RULE_NONE};
}
