/*
 * The page's bulk data: a run of integers, each in zigzag LEB128, deflated and written in base64. Browsers
 * undo the last two natively. viewer/src/data/unpack.ts is the other half.
 */
#pragma once

#include <stdio.h>

#include "base/strbuf.h"

static inline void pack(struct strbuf *numbers, int64_t value)
{
	strbuf_add_uleb(numbers, ((uint64_t)value << 1) ^ (uint64_t)(value >> 63));
}

void packed_write(struct str numbers, FILE *file);
