#include "unwind/cfi.h"

#include "unwind/row.h"

/* A register that the tables call lost is taken to be untouched. */
static bool has_moved(const struct place *place)
{
	return place->kind != PLACE_UNTOUCHED && place->kind != PLACE_LOST;
}

/* An untouched register gives slot 0. */
static bool reduce_place(const struct place *place, int8_t *slot)
{
	int64_t offset = (int64_t)place->offset;
	*slot = (int8_t)(offset / STACK_WORD);
	return !has_moved(place) || (place->kind == PLACE_AT_OFFSET && *slot && *slot * STACK_WORD == offset);
}

static bool reduce(const struct cpu *cpu, const struct row *row, struct rule *rule)
{
	*rule = (struct rule){.kind = RULE_OFFSETS,
			      .cfa_register = row->cfa.number,
			      .cfa_offset = (int32_t)row->cfa.offset};
	bool fits = row->cfa.kind == PLACE_IS_REGISTER && row->cfa.number < SNAPSHOT_REGISTERS &&
		    rule->cfa_offset == (int64_t)row->cfa.offset &&
		    reduce_place(&row->registers[cpu->return_address], &rule->return_slot) &&
		    rule->return_slot;
	for (size_t i = 0; fits && i < MAX_PRESERVED; i++)
		fits = reduce_place(&row->registers[cpu->preserved[i]], &rule->saved[i]);
	return fits;
}

static struct place keep(struct arena *arena, struct place place)
{
	if (place.expression.len)
		place.expression.ptr = arena_copy(arena, place.expression);
	return place;
}

static struct full_rule *keep_row(const struct cpu *cpu, const struct row *row, bool is_signal_frame,
				  struct arena *arena)
{
	struct full_rule *full = arena_alloc(arena, sizeof *full);
	*full = (struct full_rule){.is_signal_frame = is_signal_frame, .cfa = keep(arena, row->cfa)};
	for (unsigned number = 0; number <= cpu->return_address; number++) {
		if (has_moved(&row->registers[number]) && number != cpu->stack_pointer) {
			full->registers[number] = keep(arena, row->registers[number]);
			full->described |= UINT64_C(1) << number;
		}
	}
	return full;
}

bool cfi_rule(const struct cpu *cpu, const struct frame_table *table, uint64_t address, struct arena *arena,
	      struct rule *rule, uint64_t *row_end)
{
	struct frame_entry entry;
	struct row row;
	if (!frame_table_find(table, address, &entry) || entry.return_column >= SNAPSHOT_REGISTERS ||
	    !row_at(&entry, address, &row, row_end))
		return false;
	row.registers[cpu->return_address] = row.registers[entry.return_column];
	if (row.registers[cpu->return_address].kind == PLACE_LOST) {
		*rule = (struct rule){.kind = RULE_OUTERMOST};
		return true;
	}
	if (!has_moved(&row.cfa))
		return false;
	if (entry.is_signal_frame || !reduce(cpu, &row, rule))
		*rule = (struct rule){.kind = RULE_EXPRESSIONS,
				      .is_trampoline = entry.is_signal_frame,
				      .full = keep_row(cpu, &row, entry.is_signal_frame, arena)};
	return true;
}
