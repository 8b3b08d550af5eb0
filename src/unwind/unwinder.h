/*
 * Registers and stack bytes in, frames and a reason for stopping out.
 *
 * The unwinder knows no files or processes. It asks a `code_map` once about each address, and from then on
 * touches only its cache and the stack.
 */
#pragma once

#include "unwind/steps/trail.h"

void unwinder_init(struct unwinder *unwinder);
void unwinder_deinit(struct unwinder *unwinder);

/* There is always at least one frame. */
enum stack_end unwind(struct unwinder *unwinder, const struct cpu *cpu, const struct snapshot *snapshot,
		      const struct code_map *map);
/* The same, but faster for a deep stack that is much like the thread's last. The trail holds sites of `map`.
 */
enum stack_end unwind_along(struct unwinder *unwinder, const struct cpu *cpu, const struct snapshot *snapshot,
			    const struct code_map *map, struct trail *trail);
/* Goes on from where unwind() could not read, with more memory. The snapshot must still be there. */
enum stack_end unwind_further(struct unwinder *unwinder, struct memory_source memory,
			      const struct code_map *map);

/* If unwind() stopped where the callers are on another stack, an address on that one; else 0. The
 * frames so far then say nothing of their callers: Go's system stack serves any goroutine. */
uint64_t unwinder_other_stack(const struct unwinder *unwinder);

/* The site of an address, through the cache. */
uint32_t unwinder_site(struct unwinder *unwinder, uint64_t address, const struct code_map *map);
