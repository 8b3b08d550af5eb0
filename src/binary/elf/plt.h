/* Names for the stubs through which a module calls functions in other modules. */
#pragma once

#include "binary/elf/symtab.h"

struct stub_target {
	const char *name;  /* of the symbol, or NULL if there is no stub */
	bool is_elsewhere; /* a library calls its own exported functions through stubs too */
};

/* Zero-initialized is empty. */
struct plt {
	struct image *image;
	const struct symtab *symtab;
	range_vec unread_sections; /* the stubs are read when an address first lands in one of these */
	range_vec stubs;	   /* the ids are indices into `targets` */
	VEC(struct stub_target) targets;
};

/* `symtab` names the functions that are chosen at load time (ifuncs). Both are borrowed. */
void plt_init(struct plt *plt, struct image *image, const struct symtab *symtab);
void plt_deinit(struct plt *plt);
struct stub_target plt_target(struct plt *plt, uint64_t address);
/* Fills `stubs` and `targets`, unless that has been done. */
void plt_read_all(struct plt *plt);
/* The function "TARGET@plt", or NO_ID. */
uint32_t plt_function(struct plt *plt, uint64_t address, struct function_table *functions);
