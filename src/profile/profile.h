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

/* The numeric values of the enums in this file are part of the .cairn format: add only at the end. A value
 * from a later release is read as the enum's OTHER. */

enum module_state {
	MODULE_UNEXAMINED, /* the names came with the input */
	MODULE_DEBUG_INFO, /* names, lines and inlined frames */
	MODULE_SYMBOLS,	   /* names, but no debug information */
	MODULE_STRIPPED,   /* exported names at most */
	MODULE_MISSING,	   /* no file with the right build id was found */
	MODULE_DAMAGED,
	MODULE_OTHER,
	MODULE_STATE_COUNT
};

struct module {
	uint32_t path;
	uint32_t build_id; /* in hexadecimal */
	enum module_state state;
};

/* Told apart by module and linkage name, or by module and name where there is no linkage name. A local one is
 * also told apart by where it is declared. */
struct function {
	uint32_t name; /* demangled, with its parameter list */
	uint32_t linkage_name;
	uint32_t module;
	uint32_t file, line; /* where it is declared */
	uint16_t column;
	bool is_local; /* other functions of its module may have the same name: a static function, a lambda */
};

enum frame_kind {
	FRAME_USER,
	FRAME_KERNEL,
	FRAME_JIT,
	FRAME_MARKER, /* not code, but a remark such as [truncated] or [blocked] */
	FRAME_SCRIPT, /* a function of a language that a runtime executes, whatever its tier */
	FRAME_OTHER,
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
	bool plumbing;	     /* a runtime's own code, which only leads from one script frame to the next */
};

#define NO_PID (-1)

/* A process running one program: after an exec, the same pid makes a new entry. Unlike the other entries,
 * one may be corrected while a recording goes on. */
struct process_info {
	int64_t pid, parent_pid; /* NO_PID when unknown */
	int64_t start, end;	 /* its fork and its exit, or NO_TIME */
	uint32_t command,
		cgroup; /* the arguments, joined by spaces; a path such as /system.slice/a.service */
};

/* A thread under one name: after an exec or a rename, the same ids make a new entry. */
struct thread {
	int64_t pid, tid; /* NO_PID when unknown */
	uint32_t name, process_name;
	uint32_t process;
};

static inline uint32_t thread_process_name(const struct thread *thread)
{
	return thread->process_name ? thread->process_name : thread->name;
}

enum metric_kind {
	METRIC_SAMPLED, /* the weight is a sample's period, and `count` says how many samples it stands for */
	METRIC_COUNTED, /* the weight is itself a number of samples, as in folded stacks */
	METRIC_TRACED,	/* self nanoseconds of the profile's calls; it has no samples */
	METRIC_OTHER,	/* shown as a sampled one is */
	METRIC_KIND_COUNT
};

/* What a metric's weights mean. With none of these, a sample is a moment and weights add up over time. */
enum metric_trait {
	METRIC_SPAN = 1,  /* a weight is the nanoseconds that end at the sample's time, so a range cuts it */
	METRIC_LEVEL = 2, /* the total is an amount held at one moment, as live bytes are, and has no rate */
	METRIC_DERIVED = 4, /* it shows another metric's samples anew, so they do not count as more samples */
	METRIC_CPU_TIME = 8, /* its samples should cover the profile's cpu_time_ns */
	METRIC_DRAWN = 16, /* each event was sampled by a chance of its own, and weighs the inverse of that */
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
	unsigned traits;   /* enum metric_trait */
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
	END_OTHER,
	STACK_END_COUNT
};

enum stack_status { STATUS_COMPLETE, STATUS_JOINED, STATUS_TRUNCATED, STATUS_UNKNOWN, STACK_STATUS_COUNT };

/* Times stay within this of zero, so that differences and sums of two cannot overflow. */
#define MAX_TIME (INT64_MAX / 2)
#define NO_TIME INT64_MIN
#define NO_CPU 0x3fff

enum label_kind { LABEL_TEXT, LABEL_NUMBER, LABEL_UNSIGNED, LABEL_KIND_COUNT };

/* A named value on a sample, such as a tracepoint's field or an allocation's size. */
struct label {
	int64_t number; /* a uint64_t for LABEL_UNSIGNED */
	uint32_t name;
	uint32_t text; /* the value, or the unit of a number */
	enum label_kind kind;
};

/* A run of the profile's labels. Set 0 is empty. */
struct label_set {
	uint32_t first, len;
	uint32_t large_count; /* of the samples that have this set and LARGE_COUNT */
};

#define LARGE_COUNT UINT16_MAX

struct sample {
	int64_t time; /* nanoseconds, or NO_TIME. A weight in nanoseconds covers the span that ends here */
	int64_t weight;
	uint32_t stack;
	uint32_t metric : 12, cpu : 14, end : 6;
	uint64_t thread : 24, labels : 24; /* the latter is a set */
	/* The samples that this entry stands for; usually 1. Read it with sample_entries(), and set one that
	 * may reach LARGE_COUNT with builder_set_count(). */
	uint64_t count : 16;
};
_Static_assert(sizeof(struct sample) == 32, "samples are most of a profile's memory");

enum call_flag {
	CALL_OPEN = 1,	     /* still running when the trace ended */
	CALL_MISMATCHED = 2, /* closed by the exit of another function */
	CALL_LOSSY = 4,	     /* the tracer lost events while it ran */
};

/* Each thread's calls are in order of entry, and the parent of a call's stack is the stack of the call that
 * it ran within, or for probed calls an ancestor is: see call_nesting.h. The threads' calls may interleave.
 */
struct call {
	int64_t start, duration; /* nanoseconds */
	uint32_t stack;
	uint32_t thread : 24, flags : 8;
};

/* A sampled allocation that was freed: see heap.h. */
struct freed_block {
	int64_t start, end;
	int64_t bytes; /* that it stands for */
	uint32_t stack, thread, labels;
	uint8_t stack_end; /* enum stack_end */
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
	COUNTER_FRAMES_BY_INSTRUCTIONS,
	COUNTER_SAMPLED_NS,
	COUNTER_SKIPPED,
	COUNTER_NEW_TASKS,
	COUNTER_LOST_RECORDS,
	COUNTER_COUNT
};

/* The machine that was recorded. All are strings. */
struct host_info {
	uint32_t name, kernel, cpu;
};

/* A small fact about the recording, such as "runtime": "CPython 3.11". A name may have several values. */
struct property {
	uint32_t name, value; /* strings */
};

/* A reader could not take all of its input, or the recording did not finish. */
#define PROPERTY_UNFINISHED "unfinished"
/* Of a recorded command that ended by itself, as a shell gives it. */
#define PROPERTY_EXIT_STATUS "exit status"
/* How the CPU time was sampled: one of these two. */
#define PROPERTY_SAMPLING "sampling"
#define SAMPLED_PER_CPU "per CPU"
#define SAMPLED_PER_TASK "per task"

struct interval {
	int64_t start, end;
};
typedef VEC(struct interval) interval_vec;

struct profile {
	uint32_t format, engine, command; /* strings */
	uint32_t preferred_metric;	  /* a string: the name of the one that the input wants shown */
	struct host_info host;
	int64_t wall_zero;    /* nanoseconds from the Unix epoch to the profile's time 0; 0 when unknown */
	int64_t input_time;   /* when its input was last written, in Unix nanoseconds; 0 when unknown. Not
				 stored */
	uint64_t cpu_time_ns; /* the target's, as the kernel counted it; 0 when unknown */
	bool user_only;	      /* time in the kernel could not be sampled */
	/* The calls are of chosen functions only, and their stacks are whole. */
	bool has_probed_calls;
	/* When sampling was on, in no order; empty if the input does not say. */
	interval_vec recorded;
	/* If only some files of a folder were read, the times of all. Else it is empty. */
	struct interval folder;
	VEC(struct property) properties;
	struct strset strings;
	VEC(struct module) modules;
	VEC(struct function) functions;
	VEC(struct frame) frames;
	struct stacks stacks;
	VEC(struct process_info) processes;
	VEC(struct thread) threads;
	VEC(struct label) labels;
	VEC(struct label_set) label_sets;
	VEC(struct metric) metrics; /* id 0 is an ordinary metric */
	VEC(struct sample) samples; /* in the input's order, which need not be the order of time */
	VEC(struct call) calls;
	VEC(struct freed_block) freed_blocks;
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

/* Whether only some files of a folder were read. */
static inline bool profile_is_excerpt(const struct profile *profile)
{
	return profile->folder.start < profile->folder.end;
}

static inline enum stack_status stack_end_status(enum stack_end end)
{
	if (end >= END_CUT)
		return STATUS_TRUNCATED;
	return end == END_UNKNOWN ? STATUS_UNKNOWN : end == END_JOINED ? STATUS_JOINED : STATUS_COMPLETE;
}

/* The entry's own count, whatever its metric. */
static inline uint32_t sample_entries(const struct profile *profile, const struct sample *sample)
{
	return sample->count == LARGE_COUNT ? profile->label_sets.data[sample->labels].large_count
					    : sample->count;
}

/* How many samples an entry stands for. */
static inline uint64_t sample_count(const struct profile *profile, const struct sample *sample)
{
	const struct metric *metric = &profile->metrics.data[sample->metric];
	if (metric->kind != METRIC_COUNTED)
		return sample_entries(profile, sample);
	uint64_t magnitude = (uint64_t)cost_abs(sample->weight);
	return metric->decimals ? (magnitude + FRACTION_SCALE / 2) / FRACTION_SCALE : magnitude;
}

/* The module's file name without its folder; "" for no module. */
const char *profile_module_name(const struct profile *profile, uint32_t module);
/* The latest value of a property, or NULL. */
const char *profile_property(const struct profile *profile, const char *name);
/* For each metric, whether it has METRIC_SPAN. The caller frees it. */
NEVER_NULL bool *profile_find_waits(const struct profile *profile);
/* The first and last moment of any sample, wait or call. False if nothing has a time. */
bool profile_time_span(const struct profile *profile, int64_t *first, int64_t *last);
/* Appends the times between `recorded` intervals, in order, and gives the interval from the first to the
 * last. */
struct interval profile_find_gaps(const struct profile *profile, interval_vec *gaps);
