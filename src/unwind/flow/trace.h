/*
 * Finds the layout of every instruction that can follow one.
 *
 * What the caller's registers are is learnt at the exits: a return must find them in place. Each instruction
 * on the way then shows where it keeps them. For code that never returns, the layout at the start must be
 * given.
 */
#pragma once

#include "unwind/flow/findings.h"
#include "unwind/obstacle.h"

enum start_kind {
	START_ANYWHERE,
	START_KNOWN,   /* the layout holds, unless a path without doubts to an exit shows otherwise */
	START_GUESSED, /* the same, and only if the code then keeps to the calling convention */
	START_UNLIKELY /* the same, and only if it makes a call */
};

struct trace_start {
	uint64_t address;
	enum start_kind kind;
	uint32_t layout;
};

/* Adds to the findings, and gives the obstacle to the instructions that got no layout. Those from which a new
 * start would fail too are added to `failures` with it, unless that is NULL. */
enum obstacle trace_from(struct findings *findings, struct trace_start start, struct rows *failures);
