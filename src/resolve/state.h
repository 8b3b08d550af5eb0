/* What the files that make up the resolver share. */
#pragma once

#include "resolve/naming/namer.h"
#include "resolve/processes/processes.h"
#include "resolve/scripts/scripts.h"
#include "resolve/stacks/joiner.h"
#include "resolve/stacks/stack_handle.h"

/* The kernel is the first of the processes. */
#define KERNEL_PROCESS 0

/* A stack that was joined. */
struct join {
	struct join_evidence evidence;
	/* What remains if the join is withdrawn. */
	uint32_t joined_frames;
	enum stack_end end;
};

struct joined_sample {
	size_t index; /* among the waiting ones */
	uint32_t join;
};

struct resolver {
	struct builder *builder;
	struct modules modules;
	struct processes processes;
	struct unwinder unwinder;
	struct derivations derivations;
	struct joiner joiner;
	struct namer namer;
	struct scripts scripts;
	size_t open_allowed; /* with more modules open than this, the idle ones are closed */
	uint32_t profiles;   /* that it has filled before this one */

	/* The rest, like the unwinder, the joiner and the namer, starts afresh with each profile. */
	struct stacks stacks;	    /* of sites */
	VEC(struct sample) waiting; /* for the flush; their stacks are of sites */
	VEC(struct joined_sample) joined_samples;
	VEC(struct join) joins; /* those that can still be withdrawn */
	uint32_t first_join;	/* the serial number of the first of them */
	struct sample last;
	struct stack_handle last_stack;
	id_vec chain;
};

/* The site of an address in a process, or in the kernel. */
uint32_t resolver_site(struct resolver *resolver, int32_t pid, uint64_t address);
/* Flushes and closes the modules that nothing maps, if too many files are open. */
void resolver_limit_open_files(struct resolver *resolver);
/* Turns the waiting joins that no longer stand into truncated stacks. */
void resolver_review_joins(struct resolver *resolver);
/* Sets up and releases all that lasts for one profile. */
void resolver_init_stacks(struct resolver *resolver);
void resolver_deinit_stacks(struct resolver *resolver);
/* Sets `is_recent` in each module that a process maps now. */
void resolver_mark_mapped(struct resolver *resolver);
