/* What x86-64 and i386 share for knowing code that does not keep to the calling convention. */
#pragma once

#include <dwarf.h>

#include "unwind/cpu.h"

/* Such code, by its bytes; '?' stands for any. The rule holds from offset `first` to `last`, where -1 is the
 * byte before, by which a return address is looked up. */
struct stub {
	struct str bytes;
	int first, last;
	struct rule rule;
};

/* Of the first that matches, or RULE_NONE. */
struct rule x86_stub_rule(const struct stub *stubs, size_t count, struct code_context code);

/* How many words lie over the return address in a PLT. */
int x86_pushed_in_plt(struct code_context code);

#define ABOVE_BYTES(rule_kind, sp, bytes)                                                           \
	{                                                                                           \
		.kind = (rule_kind), .cfa_register = (sp), .cfa_offset = (bytes), .return_slot = -1 \
	}
#define SIGNAL_FRAME(rule)                                                       \
	{                                                                        \
		.kind = RULE_EXPRESSIONS, .is_trampoline = true, .full = &(rule) \
	}

/* For the registers that the kernel saves in a signal's frame. */
#define STACK_ADDRESS(sp, offset) DW_OP_breg0 + (sp), (char)((offset) | 0x80), (offset) >> 7
#define AT_STACK(sp, offset)                                                                       \
	{                                                                                          \
		PLACE_AT_EXPRESSION, .expression = {(const char[]){STACK_ADDRESS(sp, offset)}, 3 } \
	}
#define CFA_AT_STACK(sp, offset)                                                \
	{                                                                       \
		PLACE_IS_EXPRESSION, .expression = {                            \
			(const char[]){STACK_ADDRESS(sp, offset), DW_OP_deref}, \
			4                                                       \
		}                                                               \
	}
