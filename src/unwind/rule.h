/*
 * How to get from a frame to its caller.
 *
 * The unwind tables describe each instruction by a "canonical frame address" (CFA), which is the caller's
 * stack pointer, and by where each of the caller's registers was put. Nearly every row says no more than "the
 * CFA is a register plus a constant, and these registers lie at constant offsets from it". That fits in 24
 * bytes. The few other rows are kept in full.
 */
#pragma once

#include "unwind/snapshot.h"

#define MAX_PRESERVED 11

enum rule_kind {
	RULE_UNKNOWN, /* not looked up yet */
	RULE_OFFSETS,
	RULE_EXPRESSIONS,
	RULE_OUTERMOST,	       /* the entry of a thread or fiber */
	RULE_AFTER_CLONE,      /* outermost in the new thread; in its parent, like RULE_OFFSETS */
	RULE_OTHER_STACK,      /* the caller runs on another stack, to which only the frame pointer leads */
	RULE_OTHER_STACK_BARE, /* the same, but the frame pointer is still the caller's own */
	RULE_GOROUTINE,	       /* the caller is where the snapshot's goroutine has stopped */
	RULE_RUNTIME,	       /* the code map steps through it: see runtime_step.h */
	RULE_NONE,	       /* no tables: the instructions are to be analysed */
	RULE_MISSING_FILE,     /* the frame pointer is all there is to try */
};

/* "AT" gives the address of a value, and "IS" the value. */
enum place_kind {
	PLACE_UNTOUCHED,
	PLACE_LOST,
	PLACE_AT_OFFSET, /* from the CFA */
	PLACE_IS_OFFSET,
	PLACE_IS_REGISTER, /* plus the offset */
	PLACE_AT_EXPRESSION,
	PLACE_IS_EXPRESSION,
};

/* Where to find the CFA, or one of the caller's registers. */
struct place {
	uint8_t kind; /* enum place_kind */
	uint8_t number;
	uint64_t offset;       /* may wrap around */
	struct str expression; /* DW_OP_* */
};

struct full_rule {
	bool is_signal_frame;
	uint8_t return_column; /* the register that gives the caller's pc */
	struct place cfa;
	uint64_t described; /* bit n: registers[n] says where the caller's register n is */
	struct place registers[SNAPSHOT_REGISTERS];
};

struct rule {
	uint8_t kind; /* enum rule_kind */
	uint8_t cfa_register;
	/* Code that is returned to but never called, so the byte before it belongs to another function. */
	bool is_trampoline : 1;
	bool calls_other_stack : 1; /* the address is in a call to code that has RULE_OTHER_STACK_BARE */
	bool is_callback : 1; /* its CFA is the stack pointer of the next frame outward that switches stacks
			       */
	bool is_derived : 1;  /* from the instructions */
	uint8_t obstacle;     /* enum obstacle: why that failed */
	int32_t cfa_offset;
	union {
		struct {
			/* In words from the CFA, or 0 if the address is in the link register. */
			int32_t return_slot;
			/* As cpu.preserved; in words from that slot, or 0 for untouched. */
			int8_t saved[MAX_PRESERVED];
		};
		const struct full_rule *full;
	};
};
