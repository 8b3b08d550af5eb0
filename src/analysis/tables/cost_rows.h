/* The rows of a table of costs. cost_table.h makes them. */
#pragma once

#include "analysis/calls/call_stats.h"

/* In the order of the words of --by. */
enum grouping {
	BY_FUNCTION,
	BY_MODULE,
	BY_FILE,
	BY_LINE,
	BY_THREAD,
	BY_PROCESS,
	BY_COMMAND, /* a process running one program */
	BY_CGROUP,
	BY_LABEL,   /* the view's `by_label` */
	BY_ADDRESS, /* a function at one address */
	BY_PLACE,   /* a line of a file, whatever its function */
	BY_CALL,    /* a function under one caller */
};

/* Whether its rows divide whole samples among them, so that self and total are the same. */
static inline bool grouping_is_of_samples(enum grouping grouping)
{
	return grouping >= BY_THREAD && grouping <= BY_LABEL;
}

struct cost_row {
	cost_t self, total;
	cost_t self_samples, samples; /* behind each */
	uint64_t calls;
	const struct call_stats *stats; /* NULL until cost_table_add_call_stats() */
	uint64_t address;		/* by address */
	struct str name;
	uint32_t symbol; /* NO_ID unless the grouping has functions; 0 for stacks without frames */
	uint32_t caller; /* by call: a symbol, or 0 for an outermost frame */
	uint32_t module;
	uint32_t file, line; /* by file and line */
	uint32_t thread;     /* one of the profile's threads that it stands for; NO_ID when they are merged */
	uint32_t value;	     /* by label: one of the view's `values`; by cgroup: a string */
	uint8_t kind;	     /* enum frame_kind */
	bool inlined;	     /* everywhere */
};

struct cost_table {
	const struct view *view;
	enum grouping grouping;
	VEC(struct cost_row) rows; /* in no particular order; the caller may sort and drop them */
	struct arena names;
	uint32_t *row_of_tally; /* before any sorting */
	struct call_stats *stats;
};
