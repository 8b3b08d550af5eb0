/* Names for the stubs through which a module calls functions in other modules. */
#pragma once

#include "binary/symtab.h"

/* Zero-initialized is empty. */
struct plt {
	range_vec stubs; /* the ids are indices into `targets` */
	name_vec targets;
};

/* Whether the address lies in a section of stubs. */
bool plt_may_hold(const struct image *image, uint64_t address);

/* `symtab` names the functions that are chosen at load time (ifuncs). */
void plt_init(struct plt *plt, struct image *image, const struct symtab *symtab);
void plt_deinit(struct plt *plt);
/* The function "TARGET@plt", or NO_ID. */
uint32_t plt_function(const struct plt *plt, uint64_t address, struct function_table *functions);
