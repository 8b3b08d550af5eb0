/* Evaluating the places of a full rule. DWARF expressions are input, so their steps and stack are limited. */
#pragma once

#include "unwind/machine.h"

#define MAX_EXPRESSION_STEPS 512
#define MAX_EXPRESSION_STACK 64

enum outcome expression_cfa(const struct place *place, struct machine *machine, uint64_t *cfa);
/* The value that a register had in the caller. */
enum outcome expression_register(const struct place *place, struct machine *machine, uint64_t cfa,
				 uint64_t *value);
