/* The symbols by which a runtime's file is known, those of data among them. */
#pragma once

#include "binary/elf/image.h"

struct file_symbol {
	uint64_t address, size; /* zero if the file does not define it */
};

/* Whether the file exports or imports this name. It is much faster than a walk through the symbols. */
bool file_mentions(struct image *image, const char *name);
/* Calls `visit` for each symbol that the file defines, exported or not. */
void file_visit_symbols(struct image *image,
			void (*visit)(void *context, const char *name, struct file_symbol), void *context);
/* Fills `symbols`, one for each of `names`. */
void file_find_symbols(struct image *image, const char *const *names, size_t count,
		       struct file_symbol *symbols);
/* The first four bytes at a symbol; 0 if the file does not have them. */
uint32_t file_u32(struct image *image, uint64_t address);

static inline bool symbol_holds(struct file_symbol symbol, uint64_t address)
{
	return address - symbol.address < symbol.size;
}
