/* The rule within a trace that LuaJIT has compiled for x86-64, and in the code that leaves one. */
#pragma once

#include "unwind/flow/program.h"

/* RULE_NONE if the code does not look like that. */
struct rule x86_64_luajit_rule(struct program *program, uint64_t address, bool is_generated);
