/*
 * Heap profiles as text. Four counts say how many objects and bytes are in use, and how many were allocated.
 *
 *	heap profile: 3: 96 [5: 160] @ heap_v2/524288		heap_v2/524288
 *	3: 96 [5: 160] @ 0x4011 0x4022				@ 0x4011 0x4022
 *	MAPPED_LIBRARIES:					  t*: 3: 96 [5: 160]
 *								MAPPED_LIBRARIES:
 *
 * The first is gperftools', and the second jemalloc's.
 */
#pragma once

#include "formats/format.h"

#define GPERFTOOLS_HEAP_START STR("heap profile:")
#define JEMALLOC_START STR("heap_v2/")

/* Whether a line near the start begins with these words. */
bool heap_text_starts(struct str head, struct str words);
struct error *heap_text_read(const struct source *source, struct builder *builder);
