/* A function that ends in a tail call has left the stack by then, but its caller's call instruction still
 * names it. */
#pragma once

#include "resolve/modules/modules.h"

/* Copies `sites`, innermost first, to `out`, with such functions put back among the innermost few. */
void restore_tail_callers(struct modules *modules, const id_vec *sites, id_vec *out);
