/* Function names as views show them. */
#pragma once

#include "base/str.h"

/* A demangled name without its parameter list, qualifiers, clone note or Rust hash. Parentheses that
 * belong to the name stay: operator(), (anonymous namespace), template arguments, Go's (*T).f. */
struct str name_shorten(struct str name);

#define ANONYMOUS_NAME "(anonymous)"

/* Runtimes write a name for each tier of a function to perf maps and jitdumps. These are its parts. */
struct tier_name {
	struct str name; /* as the language has it: "fib", "com.example.Main.run", "Parser.feed" */
	struct str file; /* empty if it is not given */
	uint32_t line;
};

/* False unless V8, HotSpot or CPython wrote this for a function. The parts borrow from `written`. */
bool tier_name_parse(struct str written, struct tier_name *parts);
