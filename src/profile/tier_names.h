/* The names that runtimes write to perf maps and jitdumps, which differ for each tier of one function. */
#pragma once

#include "profile/names.h"

#define ANONYMOUS_NAME "(anonymous)"

struct tier_name {
	struct str name; /* as the language has it: "fib", "com.example.Main.run", "Parser.feed" */
	struct str file; /* empty if it is not given */
	uint32_t line;
};

/* False unless V8, HotSpot or CPython wrote this for a function. The parts borrow from `written`. */
bool tier_name_parse(struct str written, struct tier_name *parts);
