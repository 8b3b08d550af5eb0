/* The tables that lead from an offset in bytecode or machine code to a place in the source. */
#pragma once

#include "runtimes/v8/objects.h"

struct v8_position {
	uint32_t offset;   /* in the code, from which it holds */
	int32_t character; /* of the script, or -1 */
	int32_t inlining;  /* the number of the inlined call that it is in, or -1 */
	uint32_t frame;	   /* 0 until one has been made for it */
};

typedef VEC(struct v8_position) v8_position_vec;

/* A place as V8 packs it into a word. */
struct v8_position v8_unpack_position(uint64_t packed);
/* Appends those of a byte array. */
void v8_read_positions(const struct v8_heap *heap, uint64_t table, v8_position_vec *positions);
/* Appends those of baseline code, from its table of the size that each bytecode became. */
void v8_read_baseline_positions(const struct v8_heap *heap, uint64_t table, uint64_t bytecode,
				const v8_position_vec *of_bytecode, v8_position_vec *positions);
/* The last at or before `offset`, or NULL. */
struct v8_position *v8_find_position(const v8_position_vec *positions, uint32_t offset);
