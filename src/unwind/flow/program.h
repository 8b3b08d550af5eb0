/* The code that is analysed, and what else is known about it. Nothing in it is trusted. */
#pragma once

#include "binary/elf/plt.h"
#include "binary/names/ranges.h"
#include "unwind/cpu.h"

/* More than any instruction has. */
#define CODE_OVERLAP 16

struct code_piece {
	uint64_t address;
	struct str bytes;
};

struct code_symbol {
	uint64_t start, end;
	const char *name;
	bool has_size; /* else it may reach over functions that have no symbol */
};

/* Each function but the first may be NULL. */
struct program {
	const struct cpu *cpu;
	void *context;
	/* A piece that lasts, and holds the address and CODE_OVERLAP bytes from it on, unless the code ends
	 * sooner. It is empty if there is no code. */
	struct code_piece (*read)(void *context, uint64_t address);
	bool (*symbol_at)(void *context, uint64_t address, struct code_symbol *symbol);
	/* Where a stub at this address leads. */
	struct stub_target (*import_at)(void *context, uint64_t address);
	/* False where there are no unwind tables. A RULE_EXPRESSIONS points to nothing that lasts. */
	bool (*table_rule)(void *context, uint64_t address, struct rule *rule);
	/* Appends all the ranges that hold instructions, ascending. */
	void (*list_code)(void *context, range_vec *ranges);
	/* Appends the words of the data that may be addresses in those ranges. */
	void (*list_pointers)(void *context, const range_vec *code, u64_vec *pointers);
	/* Frees the context. */
	void (*release)(void *context);

	struct code_piece last; /* private */
};

/* Empty if there is no code at the address. */
struct str program_bytes(struct program *program, uint64_t address);
bool program_decode(struct program *program, uint64_t address, struct instruction *instruction);
/* The first address from this one on that holds no padding. */
uint64_t program_skip_padding(struct program *program, uint64_t address);
/* The calls that may end at `return_address`. */
struct calls program_calls_before(struct program *program, uint64_t return_address);

static inline bool program_symbol(const struct program *program, uint64_t address, struct code_symbol *symbol)
{
	return program->symbol_at && program->symbol_at(program->context, address, symbol);
}

static inline bool program_table_rule(const struct program *program, uint64_t address, struct rule *rule)
{
	return program->table_rule && program->table_rule(program->context, address, rule);
}

static inline struct stub_target program_import(const struct program *program, uint64_t address)
{
	return program->import_at ? program->import_at(program->context, address) : (struct stub_target){0};
}
