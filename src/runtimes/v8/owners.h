/*
 * Which function the bytecode in a frame belongs to.
 *
 * A frame holds a closure, which is often young and gone before the sample is read. Its bytecode is old, and
 * seldom moves. So a function is found through a closure once, and from then on by its bytecode.
 */
#pragma once

#include "runtimes/v8/functions.h"

/* Other words of the frame, which may be its closure or its feedback vector. */
#define V8_HINTS 3

/* An index, or NO_ID. */
uint32_t v8_function_of_bytecode(struct v8_functions *functions, uint64_t bytecode,
				 const uint64_t hints[V8_HINTS]);
/* The function that has the addresses of this one now: mostly itself, or else another, or NO_ID. */
uint32_t v8_function_successor(struct v8_functions *functions, uint32_t id, const uint64_t hints[V8_HINTS]);
