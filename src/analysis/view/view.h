/*
 * A view: one metric of a profile under the options that all commands share. Every table, tree, picture and
 * export is computed from a view, and a view never changes its profile.
 *
 * Filters work on distinct stacks, not on samples: each stack of the profile is dropped or rewritten once,
 * and one pass then sums the samples, or the calls' self times, into tallies.
 */
#pragma once

#include <sys/param.h>

#include "analysis/view/filters/call_windows.h"
#include "base/error.h"
#include "base/strbuf.h"
#include "profile/profile.h"

#define UNKNOWN_NAME "[unknown]"
#define NO_FRAMES_NAME "[no frames]"
#define NO_LABEL_NAME "[none]"

enum weighting { WEIGHT_VALUE, WEIGHT_SAMPLES, WEIGHT_CALLS };

enum frame_choice { FRAMES_MIXED, FRAMES_NATIVE, FRAMES_SCRIPT };

/* Zero-initialized shows everything. All borrowed, for as long as the view lives. */
struct view_options {
	const char *metric;	     /* NULL for the default: see metric_choose() */
	int weighting;		     /* enum weighting */
	name_vec threads, processes; /* ids or patterns */
	const bool *thread_mask; /* unless NULL: for each of the profile's threads, whether it may be kept */
	const char *time;	 /* see time_range.h */
	name_vec commands;	 /* patterns */
	name_vec labels;	 /* "NAME=VALUE" */
	const char *by_label;	 /* unless NULL: tallies are kept apart by the value of this label */
	const char *slower_than, *faster_than; /* "[FUNCTION:]20ms" or "[FUNCTION:]p99" */
	name_vec focus, ignore, hide;
	name_vec modules, hide_modules;
	int frames; /* enum frame_choice */
	bool no_kernel;
	bool waits_at_caller; /* a wait's stack ends in the program's own function that waited */
	uint64_t max_depth;
	bool per_thread, no_inline, full_names, fold_recursion;
	bool names_only; /* functions of one name share a symbol, whatever their modules */
};

/* Whether they may leave samples out. */
static inline bool view_options_select(const struct view_options *options)
{
	return options->metric || options->time || options->slower_than || options->faster_than ||
	       options->threads.len || options->processes.len || options->commands.len ||
	       options->labels.len || options->focus.len || options->ignore.len || options->modules.len;
}

/* A function as the view shows it. Overloads share one symbol once their names are shortened. */
struct symbol {
	struct str name;   /* without a terminator; with its place if it has namesakes: "process (a.c:10)" */
	uint32_t function; /* the first of the profile's functions that it stands for */
	uint32_t module;
	struct str bare_name; /* without the place */
};

/* What one thread spent with exactly this stack. */
struct tally {
	cost_t self; /* under the view's weighting, times 10^decimals */
	cost_t samples;
	uint64_t calls;
	uint32_t thread, stack;
	uint32_t value; /* among the view's `values`; 0 unless it is by a label */
};

struct view {
	const struct profile *profile;
	struct view_options options;
	uint32_t metric; /* NO_ID if the profile has none */
	const char *metric_name, *unit;
	unsigned decimals;
	bool is_trace;
	bool is_estimated;	/* its stacks were made from the profile's edges */
	bool has_exact_edges;	/* and those describe just what it shows */
	bool edges_count_calls; /* and they say how often */

	VEC(struct symbol) symbols;
	uint32_t *symbol_of_function;
	bool *merges_tiers; /* for each function: whether it goes by the name in profile/names.h */
	struct arena names; /* those that have a place */

	const struct stacks *stacks; /* after the filters; made of the profile's frames */
	struct stacks rewritten;
	uint32_t *stack_of;  /* for each stack of the profile: the view's, or NO_ID if it is filtered out */
	bool *keeps_call;    /* for each stack of the profile: whether its innermost frame is still shown */
	uint32_t *enclosing; /* with calls, for each stack of the profile: see profile/building/call_nesting.h
			      */
	bool has_windows;    /* only what lies within them is kept */
	struct call_windows windows;
	bool *keeps_thread;
	bool *keeps_labels;		  /* for each set; NULL keeps all */
	struct strset values;		  /* of the label that it is by. The first is NO_LABEL_NAME */
	uint32_t *value_of_labels;	  /* for each set; NULL unless it is by a label */
	uint32_t *process_name_of_thread; /* strings */
	int64_t from, to;		  /* both included */
	double unrecorded_share;	  /* of that range, in which sampling was off */
	bool *metric_has_waits;		  /* NULL without a range */

	VEC(struct tally) tallies; /* each thread, stack and value once, in order of first appearance */
	cost_t total, samples, unfiltered_total;
	cost_t truncated_samples;
	uint64_t calls;
	VEC(char *) notes; /* for the user: patterns that matched nothing, and the like */
};

/* Fails on wrong options, such as an unknown metric. */
struct error *view_create(const struct profile *profile, const struct view_options *options,
			  struct view **result);
void view_destroy(struct view *view);
DEFINE_AUTO(view_destroy, struct view *)

/* What the view's costs count: "nanoseconds", "samples", "bytes", or for events their name. */
const char *view_unit_noun(const struct view *view);

/* Whether so much of --time was not recorded that the total says little of that span. */
static inline bool view_has_gap(const struct view *view)
{
	return view->unrecorded_share > 0.05;
}

static inline bool view_has_calls(const struct view *view)
{
	return view->is_trace || view->edges_count_calls;
}

/* A string: the command line of the thread's process, or failing that its name. */
static inline uint32_t view_command_of(const struct view *view, uint32_t thread)
{
	const struct profile *profile = view->profile;
	uint32_t command = profile->processes.data[profile->threads.data[thread].process].command;
	return command ? command : view->process_name_of_thread[thread];
}

static inline bool view_keeps_labels(const struct view *view, uint32_t set)
{
	return !view->keeps_labels || view->keeps_labels[set];
}

static inline uint32_t view_frame_symbol(const struct view *view, uint32_t frame)
{
	return view->symbol_of_function[view->profile->frames.data[frame].function];
}

/* Cuts a sample of any metric to the view's time range. False if it lies outside. Only a wait is long enough
 * to be cut; any other sample counts as the moment at which it was taken. */
static inline bool view_clip_sample(const struct view *view, struct sample *sample)
{
	if (!view->metric_has_waits || !view->metric_has_waits[sample->metric] || sample->weight <= 0)
		return sample->time >= view->from && sample->time <= view->to;
	cost_t start = MAX((cost_t)sample->time - sample->weight, view->from);
	sample->time = MIN(sample->time, view->to);
	sample->weight = (int64_t)MAX(sample->time - start, 0);
	return sample->weight > 0;
}

/* The view's stack for a sample of any metric, or NO_ID if the filters drop it. */
static inline uint32_t view_sample_stack(const struct view *view, const struct sample *sample)
{
	struct sample clipped = *sample;
	bool kept = view->keeps_thread[sample->thread] && view_keeps_labels(view, sample->labels) &&
		    view_clip_sample(view, &clipped) &&
		    (!view->has_windows ||
		     call_windows_hold(&view->windows, sample->thread, sample->time, sample->time));
	return kept ? view->stack_of[sample->stack] : NO_ID;
}

/* The part of a sample's weight that lies in the view's time range. */
static inline int64_t view_sample_weight(const struct view *view, const struct sample *sample)
{
	struct sample clipped = *sample;
	view_clip_sample(view, &clipped);
	return clipped.weight;
}

static inline bool view_counts_samples(const struct view *view, uint32_t metric)
{
	return view->options.weighting == WEIGHT_SAMPLES &&
	       view->profile->metrics.data[metric].kind != METRIC_COUNTED;
}

/* What a sample of the view's metric adds, under the view's weighting. */
static inline cost_t view_sample_cost(const struct view *view, const struct sample *sample)
{
	return view_counts_samples(view, sample->metric) ? sample_entries(view->profile, sample)
							 : view_sample_weight(view, sample);
}

/* Cuts a call to the view's time range. False if it lies outside, or its thread is filtered out. */
static inline bool view_clip_call(const struct view *view, struct call *call)
{
	int64_t start = MAX(call->start, view->from), end = MIN(call->start + call->duration, view->to);
	if (!view->keeps_thread[call->thread] || !view_keeps_labels(view, 0) || start > end ||
	    (start == end && call->duration > 0))
		return false;
	if (view->has_windows &&
	    !call_windows_hold(&view->windows, call->thread, call->start, call->start + call->duration))
		return false;
	call->start = start;
	call->duration = end - start;
	return true;
}

/* The root frame for a thread: its name, or "name-pid/tid" when `with_ids`. Empty if nothing is known. */
void thread_add_label(struct strbuf *out, const struct profile *profile, uint32_t thread, bool with_ids);
