/* From a row of the DWARF unwind tables, as libdw evaluates it, to a rule. */
#pragma once

#include "base/arena.h"
#include "unwind/cpu.h"

/* False if `cfi` is NULL, has no row for the ELF address, or is damaged there. `row_end` is where the row
 * stops applying. What a RULE_EXPRESSIONS points to is put in `arena`. */
bool cfi_rule(const struct cpu *cpu, Dwarf_CFI *cfi, uint64_t address, struct arena *arena, struct rule *rule,
	      uint64_t *row_end);
