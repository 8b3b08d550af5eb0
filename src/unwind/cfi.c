#include "unwind/cfi.h"

#include <dwarf.h>

/* A register's column in a row. libdw spells the simple kinds into `spelled`, so do not copy one. */
struct column {
	Dwarf_Op spelled[3];
	struct expression place; /* without ops if the register is untouched or lost */
	bool is_lost;
};

static void read_column(Dwarf_Frame *row, int number, struct column *column)
{
	Dwarf_Op *ops = NULL;
	size_t len = 0;
	if (dwarf_frame_register(row, number, column->spelled, &ops, &len) != 0) {
		ops = NULL;
		len = 0;
	}
	column->place = (struct expression){ops, len};
	column->is_lost = ops && !len;
}

/* An untouched register gives slot 0. libdw 0.188 calls an untouched %rbx lost, so a lost one does too. */
static bool reduce_column(Dwarf_Frame *row, int number, int8_t *slot)
{
	struct column column;
	read_column(row, number, &column);
	const Dwarf_Op *ops = column.place.ops;
	*slot = 0;
	if (!column.place.len)
		return true;
	if (column.place.len != 2 || ops[0].atom != DW_OP_call_frame_cfa || ops[1].atom != DW_OP_plus_uconst)
		return false;
	int64_t offset = (int64_t)ops[1].number;
	*slot = (int8_t)(offset / STACK_WORD);
	return *slot && *slot * STACK_WORD == offset;
}

static bool reduce(const struct cpu *cpu, Dwarf_Frame *row, int return_column, struct expression cfa,
		   struct rule *rule)
{
	if (cfa.len != 1 || cfa.ops->atom != DW_OP_bregx || cfa.ops->number >= SNAPSHOT_REGISTERS)
		return false;
	*rule = (struct rule){.kind = RULE_OFFSETS,
			      .cfa_register = (uint8_t)cfa.ops->number,
			      .cfa_offset = (int32_t)cfa.ops->number2};
	bool fits = rule->cfa_offset == (int64_t)cfa.ops->number2 &&
		    reduce_column(row, return_column, &rule->return_slot) && rule->return_slot;
	for (size_t i = 0; fits && i < MAX_PRESERVED; i++)
		fits = reduce_column(row, cpu->preserved[i], &rule->saved[i]);
	return fits;
}

static struct expression keep(struct arena *arena, struct expression expression)
{
	size_t size = expression.len * sizeof *expression.ops;
	return (struct expression){memcpy(arena_alloc(arena, size), expression.ops, size), expression.len};
}

static struct full_rule *keep_columns(const struct cpu *cpu, Dwarf_Frame *row, int return_column,
				      struct arena *arena)
{
	struct full_rule *full = arena_alloc(arena, sizeof *full);
	*full = (struct full_rule){0};
	for (int number = 0; number <= cpu->return_address; number++) {
		struct column column;
		read_column(row, number == cpu->return_address ? return_column : number, &column);
		if (column.place.len && number != cpu->stack_pointer) {
			full->registers[number] = keep(arena, column.place);
			full->described |= UINT64_C(1) << number;
		}
	}
	return full;
}

bool cfi_rule(const struct cpu *cpu, Dwarf_CFI *cfi, uint64_t address, struct arena *arena, struct rule *rule,
	      uint64_t *row_end)
{
	AUTO(free) Dwarf_Frame *row = NULL;
	if (!cfi || dwarf_cfi_addrframe(cfi, address, &row) != 0)
		return false;
	bool is_signal_frame;
	int return_column = dwarf_frame_info(row, NULL, row_end, &is_signal_frame);

	struct column return_address;
	read_column(row, return_column, &return_address);
	if (return_address.is_lost) {
		*rule = (struct rule){.kind = RULE_OUTERMOST};
		return true;
	}

	Dwarf_Op *ops;
	size_t len;
	if (dwarf_frame_cfa(row, &ops, &len) != 0 || !len)
		return false;
	struct expression cfa = {ops, len};
	if (!is_signal_frame && reduce(cpu, row, return_column, cfa, rule))
		return true;

	struct full_rule *full = keep_columns(cpu, row, return_column, arena);
	full->cfa = keep(arena, cfa);
	full->is_signal_frame = is_signal_frame;
	*rule = (struct rule){.kind = RULE_EXPRESSIONS, .is_trampoline = is_signal_frame, .full = full};
	return true;
}
