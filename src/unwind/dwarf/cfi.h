/* From a row of the DWARF unwind tables to a rule. */
#pragma once

#include "base/arena.h"
#include "binary/elf/frame_table.h"
#include "unwind/cpu.h"
#include "unwind/dwarf/row.h"

/* What a RULE_EXPRESSIONS points to is put in `arena`. */
struct rule cfi_rule_of_row(const struct cpu *cpu, const struct row *row, uint8_t return_column,
			    bool is_signal_frame, struct arena *arena);

/* False if the table has no row for the ELF address, or is damaged there. `row_end` is where the row stops
 * applying. */
bool cfi_rule(const struct cpu *cpu, const struct frame_table *table, uint64_t address, struct arena *arena,
	      struct rule *rule, uint64_t *row_end);
