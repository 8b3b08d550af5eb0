/*
 * The span of time in which an address is known to have held one function, or its code.
 *
 * A runtime frees these and gives their addresses to others, and its memory is read only after a sample. If
 * an address has changed hands between two looks, nothing tells whose the samples in between are.
 */
#pragma once

#include "runtimes/common/memory.h"

struct tenure {
	int64_t start, end;
};

/* Of what has just been read from an address, of which nothing else is known. */
struct tenure tenure_begin(const struct target_memory *memory);
/* Says that it has taken the place of `former`, which may be the same function in a new form. */
void tenure_follow(struct tenure *tenure, const struct tenure *former, bool is_same_function);
/* Says that it has been read again, and is still there. */
void tenure_extend(struct tenure *tenure, const struct target_memory *memory);

/* Whether it has been seen since the present sample, and so needs no second look. */
static inline bool tenure_is_fresh(const struct tenure *tenure, const struct target_memory *memory)
{
	return tenure->end >= memory->fresh_since;
}

/* Whether it had come by the present sample. If not, the memory was read too late, which is noted there. */
bool tenure_has_begun(const struct tenure *tenure, struct target_memory *memory);
/* Likewise, whether it had come and is known not to have gone. */
bool tenure_holds(const struct tenure *tenure, struct target_memory *memory);
