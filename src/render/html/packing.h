/*
 * The page's bulk data: a run of integers, each in zigzag LEB128. It is cut into blocks, which are deflated
 * on several threads and written as lines of base64. viewer/src/data/numbers.ts is the other half.
 */
#pragma once

#include <stdio.h>

#include "base/strbuf.h"

static inline void pack(struct strbuf *numbers, int64_t value)
{
	uint64_t zigzag = ((uint64_t)value << 1) ^ (uint64_t)(value >> 63);
	if (zigzag < 0x80)
		vec_push(numbers, (char)zigzag);
	else
		strbuf_add_uleb(numbers, zigzag);
}

/* It may be called again, for the integers that follow. */
void packed_write(struct str numbers, FILE *file);
