/* The DWARF expressions of unwind tables. They are input, so their steps and their stack are limited. */
#pragma once

#include "unwind/machine.h"

#define MAX_EXPRESSION_STEPS 512
#define MAX_EXPRESSION_STACK 64

/* The CFA that `expression` computes. */
enum outcome expression_cfa(struct expression expression, struct machine *machine, uint64_t *cfa);
/* The value that a register had in the caller, given the expression for its place. */
enum outcome expression_register(struct expression expression, struct machine *machine, uint64_t cfa,
				 uint64_t *value);
