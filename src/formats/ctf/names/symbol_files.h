/* The files of --symbols: binaries, and listings that nm made of them. */
#pragma once

#include "base/error.h"
#include "base/strset.h"

struct listed_symbol {
	uint64_t address;
	uint32_t name; /* in `names`; NO_ID for what is not code, and so only ends the function before it */
};

struct symbol_file {
	const char *path;
	struct image *image;		   /* NULL for a listing */
	VEC(struct listed_symbol) symbols; /* by address */
	struct strset names;
};

/* Borrows `path`. */
struct error *symbol_file_init(struct symbol_file *file, const char *path);
void symbol_file_deinit(struct symbol_file *file);

/* The function of a listing that holds `address`, or NULL. */
const struct listed_symbol *symbol_file_find(const struct symbol_file *file, uint64_t address);
