/*
 * The unwind tables are a matrix with a row for each instruction and a column for each register. An entry
 * holds a program that builds its rows one after another, and this runs it.
 */
#pragma once

#include "binary/elf/frame_table.h"
#include "unwind/rule.h"

#define MAX_REMEMBERED_ROWS 32

struct row {
	struct place cfa;
	struct place registers[SNAPSHOT_REGISTERS]; /* those with higher numbers play no part in unwinding */
};

/* The row for an address that the entry covers, and where that row stops applying. Its expressions point into
 * the entry's bytes. False if the program is damaged. */
bool row_at(const struct frame_entry *entry, uint64_t address, struct row *row, uint64_t *end);
