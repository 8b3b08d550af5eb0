/*
 * Unwind rules for the code that a process has generated: from the unwinding records of its jitdump, or else
 * from the instructions, which come from that file or from the running process. Such code comes and goes, so
 * ask again for each sample.
 */
#pragma once

#include "binary/jit/jit.h"
#include "unwind/flow/flow.h"

struct generated_code;

/* Where the code of one sample is to be had. */
struct code_moment {
	struct jit_symbols *dump; /* or NULL */
	int32_t tid;		  /* 0 unless it runs on this machine */
	int64_t time;
};

NEVER_NULL struct generated_code *generated_code_create(const struct cpu *cpu);
void generated_code_destroy(struct generated_code *code);

/* As flow_rule(), but what the rule points to lasts only until the next call. */
struct rule generated_code_rule(struct generated_code *code, struct code_moment moment, uint64_t address,
				bool is_in_call);
/* Whether no call ends at the address, though the code is there to be read. */
bool generated_code_lacks_call(struct generated_code *code, struct code_moment moment,
			       uint64_t return_address);
