/* From a row of the DWARF unwind tables to a rule. */
#pragma once

#include "base/arena.h"
#include "binary/elf/frame_table.h"
#include "unwind/cpu.h"

/* False if the table has no row for the ELF address, or is damaged there. `row_end` is where the row stops
 * applying. What a RULE_EXPRESSIONS points to is put in `arena`. */
bool cfi_rule(const struct cpu *cpu, const struct frame_table *table, uint64_t address, struct arena *arena,
	      struct rule *rule, uint64_t *row_end);
