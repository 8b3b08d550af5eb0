/*
 * The model: what every reader fills and every view takes as const.
 *
 * Everything that repeats is interned, and named by its index into a flat array. Id 0 of each table is the
 * empty entry: the string "", no module, an unknown thread, the stack without frames. Every string is
 * printable text (base/text.h), so no renderer needs to filter control bytes or bad UTF-8.
 */
#pragma once

#include "base/cost.h"
#include "base/strset.h"
#include "profile/stacks.h"

/* The numeric values of the enums in this file are part of the .cairn format: add only at the end. */

enum module_state {
	MODULE_UNEXAMINED, /* the names came with the input */
	MODULE_DEBUG_INFO, /* names, lines and inlined frames */
	MODULE_SYMBOLS,	   /* names, but no debug information */
	MODULE_STRIPPED,   /* exported names at most */
	MODULE_MISSING,	   /* no file with the right build id was found */
	MODULE_DAMAGED,
	MODULE_STATE_COUNT
};

struct module {
	uint32_t path;
	uint32_t build_id; /* in hexadecimal */
	enum module_state state;
};

/* Told apart by module and linkage name, or by module and name where there is no linkage name. */
struct function {
	uint32_t name; /* demangled, with its parameter list */
	uint32_t linkage_name;
	uint32_t module;
	uint32_t file, line; /* where it is declared */
};

enum frame_kind {
	FRAME_USER,
	FRAME_KERNEL,
	FRAME_JIT,
	FRAME_MARKER, /* not code, but a remark such as [truncated] or [blocked] */
	FRAME_KIND_COUNT
};

#define TRUNCATED_NAME "[truncated]"

struct frame {
	/* Within the module's ELF file (a file offset if the module is missing), or as it ran where there is
	 * no file. For a caller it lies inside the call instruction. 0 when unknown. */
	uint64_t address;
	uint32_t function;
	uint32_t file, line; /* where `function` was executing, or calling the next frame */
	uint8_t kind;	     /* enum frame_kind */
	bool inlined;	     /* into the frame before it */
};

/* A thread under one name: after an exec or a rename, the same ids make a new entry. */
struct thread {
	int64_t pid, tid; /* NO_PID when unknown */
	uint32_t name, process_name;
};
#define NO_PID (-1)

static inline uint32_t thread_process_name(const struct thread *thread)
{
	return thread->process_name ? thread->process_name : thread->name;
}

enum metric_kind {
	METRIC_SAMPLED, /* the weight is a sample's period, and `count` says how many samples it stands for */
	METRIC_COUNTED, /* the weight is itself a number of samples, as in folded stacks */
	METRIC_TRACED,	/* self nanoseconds of the profile's calls; it has no samples */
	METRIC_KIND_COUNT
};

#define FRACTION_DECIMALS 6
#define FRACTION_SCALE 1000000 /* 10^FRACTION_DECIMALS */
#define UNIT_NANOSECONDS "nanoseconds"
#define METRIC_OFF_CPU "off-cpu"
#define METRIC_WALL "wall"

struct metric {
	uint32_t name, unit;
	enum metric_kind kind;
	unsigned decimals; /* weights are multiplied by 10^decimals: 0 or FRACTION_DECIMALS */
};

/* How a sample's stack ended. A truncated stack starts with a [truncated] marker frame. */
enum stack_end {
	END_UNKNOWN,
	END_COMPLETE,
	END_JOINED,
	END_KERNEL_ONLY, /* complete, and without a user stack: a kernel thread, or one that is exiting */
	END_CUT,	 /* truncated, and the input does not say why; so are all that follow */
	END_COPY_EXHAUSTED,
	END_UNREADABLE,
	END_NO_RULE,
	END_NO_PROGRESS,
	END_NO_MAPPING,
	END_NO_BINARY,
	END_BAD_RULE,
	END_DEPTH_LIMIT,
	END_OTHER_CPU,
	END_NO_USER_STACK,
	STACK_END_COUNT
};

enum stack_status { STATUS_COMPLETE, STATUS_JOINED, STATUS_TRUNCATED, STATUS_UNKNOWN, STACK_STATUS_COUNT };

/* Times stay within this of zero, so that differences and sums of two cannot overflow. */
#define MAX_TIME (INT64_MAX / 2)
#define NO_TIME INT64_MIN
#define NO_CPU 0x3fff

struct sample {
	int64_t time; /* nanoseconds, or NO_TIME. A weight in nanoseconds covers the span that ends here */
	int64_t weight;
	uint32_t stack, thread;
	uint32_t count; /* the samples that this entry stands for; usually 1 */
	uint32_t metric : 12, cpu : 14, end : 6;
};

enum call_flag {
	CALL_OPEN = 1,	     /* still running when the trace ended */
	CALL_MISMATCHED = 2, /* closed by the exit of another function */
	CALL_LOSSY = 4,	     /* the tracer lost events while it ran */
};

/* Each thread's calls are in order of entry, and the parent of a call's stack is the stack of the call that
 * it ran within. The threads' calls may interleave. */
struct call {
	int64_t start, duration; /* nanoseconds */
	uint32_t stack;
	uint32_t thread : 24, flags : 8;
};

/* An exact figure from an input that has a call graph but no stacks. With caller 0 it is the callee's own
 * total, and how often it was called. */
struct edge {
	uint32_t metric, caller, callee; /* the last two are functions */
	int64_t cost;
	uint64_t calls;
};

/* While recording: samples that were written out with stack `from` belong to `to`, which has better names. */
struct stack_move {
	uint32_t from, to;
};

/* What a recorder or reader counted. Each has a row in vocabulary.c. */
enum counter {
	COUNTER_LOST,
	COUNTER_THROTTLED,
	COUNTER_ENABLED_NS,
	COUNTER_RUNNING_NS,
	COUNTER_THINNED,
	COUNTER_FRAMES_BY_RULE,
	COUNTER_FRAMES_BY_EXPRESSION,
	COUNTER_FRAMES_BY_POINTER,
	COUNTER_FRAMES_BY_CHAIN,
	COUNTER_OPEN_CALLS,
	COUNTER_UNMATCHED_EXITS,
	COUNTER_MISMATCHED_EXITS,
	COUNTER_LOST_EVENTS,
	COUNTER_COUNT
};

struct profile {
	uint32_t format, engine, command; /* strings */
	uint32_t preferred_metric;	  /* a string: the name of the one that the input wants shown */
	struct strset strings;
	VEC(struct module) modules;
	VEC(struct function) functions;
	VEC(struct frame) frames;
	struct stacks stacks;
	VEC(struct thread) threads;
	VEC(struct metric) metrics; /* id 0 is an ordinary metric */
	VEC(struct sample) samples; /* in the input's order, which need not be the order of time */
	VEC(struct call) calls;
	VEC(struct edge) edges; /* if there are any, the stacks are estimates made from them */
	VEC(struct stack_move) stack_moves;
	uint64_t counters[COUNTER_COUNT];
	id_vec warnings; /* strings: what the user should know before trusting the figures */
};

void profile_destroy(struct profile *profile);
DEFINE_AUTO(profile_destroy, struct profile *)

static inline struct str profile_str(const struct profile *profile, uint32_t string)
{
	return profile->strings.items.data[string];
}

static inline const char *profile_string(const struct profile *profile, uint32_t string)
{
	return profile_str(profile, string).ptr;
}

static inline enum stack_status stack_end_status(enum stack_end end)
{
	if (end >= END_CUT)
		return STATUS_TRUNCATED;
	return end == END_UNKNOWN ? STATUS_UNKNOWN : end == END_JOINED ? STATUS_JOINED : STATUS_COMPLETE;
}

/* How many samples an entry stands for. */
static inline uint64_t sample_count(const struct profile *profile, const struct sample *sample)
{
	const struct metric *metric = &profile->metrics.data[sample->metric];
	if (metric->kind != METRIC_COUNTED)
		return sample->count;
	uint64_t magnitude = (uint64_t)cost_abs(sample->weight);
	return metric->decimals ? (magnitude + FRACTION_SCALE / 2) / FRACTION_SCALE : magnitude;
}

/* The module's file name without its folder; "" for no module. */
const char *profile_module_name(const struct profile *profile, uint32_t module);
/* Whether its samples stand for spans of time, long enough that a range of time must cut them. */
bool metric_has_waits(const struct profile *profile, const struct metric *metric);
/* For each metric, the same. The caller frees it. */
NEVER_NULL bool *profile_find_waits(const struct profile *profile);
/* The first and last moment of any sample, wait or call. False if nothing has a time. */
bool profile_time_span(const struct profile *profile, int64_t *first, int64_t *last);
