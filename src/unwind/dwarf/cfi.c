#include "unwind/dwarf/cfi.h"

/* A register that the tables call lost is taken to be untouched. */
static bool has_moved(const struct place *place)
{
	return place->kind != PLACE_UNTOUCHED && place->kind != PLACE_LOST;
}

static bool is_in_slot(const struct cpu *cpu, const struct place *place, int64_t *slot)
{
	*slot = (int64_t)place->offset / cpu->word_size;
	return place->kind == PLACE_AT_OFFSET && *slot * cpu->word_size == (int64_t)place->offset;
}

static bool reduce_saved(const struct cpu *cpu, const struct place *place, int32_t return_slot, int8_t *saved)
{
	int64_t slot;
	if (!is_in_slot(cpu, place, &slot))
		return !has_moved(place);
	*saved = (int8_t)(slot - return_slot);
	return *saved && *saved == slot - return_slot;
}

static bool reduce(const struct cpu *cpu, const struct row *row, struct rule *rule)
{
	*rule = (struct rule){.kind = RULE_OFFSETS,
			      .cfa_register = row->cfa.number,
			      .cfa_offset = (int32_t)row->cfa.offset};
	const struct place *return_address = &row->registers[cpu->return_address];
	int64_t slot;
	bool fits = is_in_slot(cpu, return_address, &slot) && slot && slot == (int32_t)slot;
	rule->return_slot = fits ? (int32_t)slot : 0;
	fits = (fits || (cpu_has_link_register(cpu) && !has_moved(return_address))) &&
	       row->cfa.kind == PLACE_IS_REGISTER && row->cfa.number < SNAPSHOT_REGISTERS &&
	       rule->cfa_offset == (int64_t)row->cfa.offset;
	for (size_t i = 0; fits && i < cpu->preserved_count; i++)
		fits = reduce_saved(cpu, &row->registers[cpu->preserved[i]], rule->return_slot,
				    &rule->saved[i]);
	/* On arm64, the tables of glibc's _dl_runtime_resolve leave out the two words that the PLT pushed. */
	if (rule->return_slot == 1 && rule->cfa_register == cpu->stack_pointer &&
	    cpu_has_link_register(cpu)) {
		rule->cfa_offset = (int32_t)(row->cfa.offset + 2 * cpu->word_size);
		rule->return_slot = -1;
	}
	return fits;
}

static struct place keep(struct arena *arena, struct place place)
{
	if (place.expression.len)
		place.expression.ptr = arena_copy(arena, place.expression);
	return place;
}

static struct full_rule *keep_row(const struct cpu *cpu, const struct row *row, uint8_t return_column,
				  struct arena *arena)
{
	struct full_rule *full = arena_alloc(arena, sizeof *full);
	*full = (struct full_rule){.return_column = return_column, .cfa = keep(arena, row->cfa)};
	for (unsigned number = 0; number <= cpu->program_counter; number++) {
		if (has_moved(&row->registers[number])) {
			full->registers[number] = keep(arena, row->registers[number]);
			full->described |= UINT64_C(1) << number;
		}
	}
	if (!has_moved(&row->registers[return_column]) && return_column != cpu->program_counter)
		full->registers[return_column] = (struct place){PLACE_IS_REGISTER, .number = return_column};
	return full;
}

struct rule cfi_rule_of_row(const struct cpu *cpu, const struct row *row, uint8_t return_column,
			    bool is_signal_frame, struct arena *arena)
{
	struct rule rule;
	if (row->registers[return_column].kind == PLACE_LOST)
		return (struct rule){.kind = RULE_OUTERMOST};
	if (!is_signal_frame && return_column == cpu->return_address &&
	    !has_moved(&row->registers[cpu->stack_pointer]) && reduce(cpu, row, &rule))
		return rule;
	struct full_rule *full = keep_row(cpu, row, return_column, arena);
	full->is_signal_frame = is_signal_frame;
	return (struct rule){.kind = RULE_EXPRESSIONS, .is_trampoline = is_signal_frame, .full = full};
}

bool cfi_rule(const struct cpu *cpu, const struct frame_table *table, uint64_t address, struct arena *arena,
	      struct rule *rule, uint64_t *row_end)
{
	struct frame_entry entry;
	struct row row;
	if (!frame_table_find(table, address, &entry) || entry.return_column > cpu->program_counter ||
	    !row_at(&entry, address, &row, row_end) ||
	    (!has_moved(&row.cfa) && row.registers[entry.return_column].kind != PLACE_LOST))
		return false;
	*rule = cfi_rule_of_row(cpu, &row, (uint8_t)entry.return_column, entry.is_signal_frame, arena);
	return true;
}
