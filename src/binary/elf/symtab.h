/* The code symbols of a module, from any number of ELF symbol tables. */
#pragma once

#include "binary/elf/image.h"
#include "binary/names/functions.h"
#include "binary/names/ranges.h"

struct elf_symbol {
	const char *name; /* in its image */
	const char *file; /* of a static function: the source file that the table names for it; else NULL */
	uint64_t address;
	uint32_t function;   /* NO_ID until symtab_function() has demangled it */
	uint32_t next_alias; /* another symbol of the same code, or NO_ID */
	bool is_local, is_weak, has_size;
	bool is_chooser; /* an ifunc: its code only picks the function that calls of this name go to */
};

/* One of a file's tables, with all that it takes to read it without touching the file's other state. */
struct elf_table {
	const struct image *image;
	Elf_Data *entries;
	struct str names;
	range_vec code; /* for each section, where its code lies; empty if it has none */
};

/* Zero-initialized is empty. */
struct symtab {
	VEC(struct elf_table) unread;
	VEC(struct elf_symbol) symbols;
	range_vec ranges;
	bool may_fold_public;	     /* its linker may have given public functions one address */
	struct strset public_names;  /* those that are not mangled; listed when first needed */
	struct map folded_functions; /* by symbol */
};

void symtab_deinit(struct symtab *symtab);
/* Adds the table of this type, SHT_SYMTAB or SHT_DYNSYM. False if the image has none. */
bool symtab_add(struct symtab *symtab, struct image *image, uint32_t type);
/* Reads the tables, after the last addition; another thread may use their images meanwhile. Of several names
 * for one address, the one that people know leads the others. */
void symtab_seal(struct symtab *symtab);

/* The symbol that covers an address, or NULL. */
struct elf_symbol *symtab_find(const struct symtab *symtab, uint64_t address);
/* A static function is told from its namesakes by its source file. */
uint32_t symtab_function(struct symtab *symtab, struct elf_symbol *symbol, struct function_table *functions);

/* The image within .gnu_debugdata (MiniDebugInfo), whose table completes .dynsym; NULL if there is none. */
struct error *symtab_open_embedded(struct image *image, struct image **result);
