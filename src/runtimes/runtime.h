/*
 * A runtime executes a script: it turns the native frames of its process into the frames of that language.
 * Each is a folder here, and a row in runtimes.c.
 *
 * One whose frames are on the stack, as those of a JIT compiler are, has `claims` and `step`. One that keeps
 * them elsewhere has `weave`. Whatever it reads from the process is untrusted: it bounds every walk, checks
 * what each object is, and gives up to the native frames.
 */
#pragma once

#include "binary/elf/image.h"
#include "runtimes/common/memory.h"
#include "runtimes/common/script_frames.h"
#include "unwind/runtime_step.h"

struct runtime_process;

/* What a file says of the runtime in it. A runtime puts this at the start of a plain struct of its own. */
struct runtime_file {
	const struct runtime *runtime;
	size_t size;	      /* of that struct */
	char description[64]; /* "CPython 3.11.2" */
	const char *problem;  /* why its frames cannot be read, or NULL */
	/* Whether a function of this file only leads from one frame of a script to the next. */
	bool (*is_plumbing)(struct str name);
};

/* What became of a sample's script frames. Of several outcomes the last in this list holds. */
enum script_outcome {
	SCRIPT_ABSENT,	 /* no script was running */
	SCRIPT_READ,	 /* they are those of the sample's moment */
	SCRIPT_INFERRED, /* they were read afterwards, and agree with the sample */
	SCRIPT_MISSED,	 /* some or all could not be read */
	SCRIPT_OUTCOME_COUNT
};

/* What is mapped at an address of the process; all zero for anything else. */
struct code_place {
	bool is_generated;
	uint64_t in_file; /* the address in the runtime's file, which may be mapped more than once */
};

struct code_locator {
	struct code_place (*locate)(void *context, const struct runtime_process *process, uint64_t address);
	void *context;
};

/* A runtime in one process. */
struct runtime_process {
	struct runtime_process *next; /* in the same process */
	struct runtime_file *file;    /* a copy of its own. A problem that turns up later is noted there */
	uint64_t bias;		      /* an address in the file, plus this, is one in the process */
	int32_t pid;
	uint32_t module; /* the resolver's name for the file */
	struct target_memory memory;
	struct script_frames *frames;
	enum script_outcome outcome; /* of the present sample */
	struct code_locator locator; /* valid during a step */
	void *state;
};

struct native_frame {
	uint64_t sp;	  /* 0 if unknown; all that are further out then are too */
	uint64_t address; /* in the runtime's file, or 0 for other code */
};

/* An unwound sample. */
struct native_stack {
	const struct native_frame *frames; /* innermost first */
	size_t len;
	bool is_whole;
	int32_t tid;
	int64_t time; /* of monotonic_ns() */
	const struct cpu *cpu;
	const struct snapshot *snapshot;
	struct str payload; /* what the runtime's probe copied at the sample; empty without one */
};

/* A script frame, and the native frame that runs it: an index, or their number if that one is missing. */
struct woven_frame {
	uint32_t frame, host;
};

typedef VEC(struct woven_frame) woven_vec;

struct runtime {
	const char *language;
	const char *caveat;  /* what its frames cannot be trusted for, or NULL */
	const char *command; /* that usually starts it */
	/* NULL unless the file holds this runtime. The caller frees it. Every mapped file comes by here. */
	struct runtime_file *(*recognize)(struct image *image);
	/* Where a program that needs this library has the runtime, from the program's folder; else NULL. The
	 * caller frees it. */
	char *(*library_pattern)(struct str needed);
	/* The process may not have set the runtime up yet. */
	void *(*attach)(struct runtime_process *process);
	void (*detach)(void *state);

	/* Whether `step` is to be asked about the code there. */
	bool (*claims)(const struct runtime_process *process, struct code_place place);
	/* Finds a frame's caller. It sets `frame` if it knows what runs there, also where the step fails. */
	enum step_result (*step)(void *state, struct runtime_step *step, uint32_t *frame);

	/* Appends the script's frames, innermost first. */
	void (*weave)(void *state, const struct native_stack *stack, woven_vec *woven);
	/* The settings for a probe that copies frames at each sample, borrowed from the state. */
	struct str (*probe)(void *state);
};

static inline void runtime_note(struct runtime_process *process, enum script_outcome outcome)
{
	if (outcome > process->outcome)
		process->outcome = outcome;
}

static inline struct code_place runtime_locate(const struct runtime_process *process, uint64_t address)
{
	return process->locator.locate(process->locator.context, process, address);
}

/* For a file that holds nothing but its runtime. */
static inline bool all_is_plumbing(struct str name)
{
	(void)name;
	return true;
}
