/*
 * Fills a profile. Each builder_X() gives the id of an equal entry if there is one, so several inputs read
 * into one builder are merged. Nothing here fails: the first breach of a limit is kept for builder_finish().
 */
#pragma once

#include "base/error.h"
#include "profile/profile.h"

struct builder {
	struct profile *profile; /* readable at any time; set its header fields and counters directly */
	struct table modules, functions, frames, processes, threads, label_sets;
	uint32_t truncated_stack;
	struct error *error;
};

void builder_init(struct builder *builder);
void builder_deinit(struct builder *builder);
/* Validates the profile and hands it over. */
struct error *builder_finish(struct builder *builder, struct profile **result);

/* Takes any bytes, and makes them printable. */
uint32_t builder_string(struct builder *builder, struct str text);
uint32_t builder_module(struct builder *builder, struct str path, struct str build_id);
/* An equal function that had no file gains this one's. */
uint32_t builder_function(struct builder *builder, struct function function);
uint32_t builder_frame(struct builder *builder, struct frame frame);
/* Equal if they have the same pid, start and command. One without a command is always new. */
uint32_t builder_process(struct builder *builder, struct process_info process);
uint32_t builder_thread(struct builder *builder, struct thread thread);
/* Metrics are told apart by name and unit. */
uint32_t builder_metric(struct builder *builder, struct str name, struct str unit, enum metric_kind kind);
/* A metric in nanoseconds with METRIC_SPAN, and any further traits. */
uint32_t builder_span_metric(struct builder *builder, struct str name, unsigned traits);
/* Adds to a metric's traits, and gives it back. */
uint32_t builder_metric_traits(struct builder *builder, uint32_t metric, unsigned traits);
/* Equal pairs are kept once. */
void builder_property(struct builder *builder, struct str name, struct str value);

/* The set of these labels, in this order, for a sample's `labels`. Past MAX_LABEL_SETS it warns and gives the
 * empty set. */
uint32_t builder_labels(struct builder *builder, const struct label *labels, size_t count);
/* Sets a count of any size. The sample's labels must be set before. */
void builder_set_count(struct builder *builder, struct sample *sample, uint32_t count);

/* A name is a string of the profile. */
static inline struct label label_number(uint32_t name, int64_t number)
{
	return (struct label){.name = name, .kind = LABEL_NUMBER, .number = number};
}

static inline struct label label_text(uint32_t name, uint32_t text)
{
	return (struct label){.name = name, .kind = LABEL_TEXT, .text = text};
}

/* A frame of which only the name is known. */
uint32_t builder_named_frame(struct builder *builder, struct str name, enum frame_kind kind);
/* The stack to build on in place of EMPTY_STACK when the outer frames are missing: "[truncated]". */
uint32_t builder_truncated_stack(struct builder *builder);
/* The metric for calls, which a reader of traces must make. */
uint32_t builder_trace_metric(struct builder *builder);

/* Gives the metric FRACTION_DECIMALS, scaling the weights that it has so far. */
void builder_use_fractions(struct builder *builder, uint32_t metric);

/* Equal warnings are kept once. */
PRINTF_LIKE(2) void builder_warn(struct builder *builder, const char *format, ...);
/* Turns an error into a warning, "MESSAGE; CONSEQUENCE", and destroys it. Does nothing for NULL. */
void builder_warn_error(struct builder *builder, struct error *err, const char *consequence);
/* The same, for an input that ends early or is damaged. It also sets PROPERTY_UNFINISHED. */
void builder_warn_unfinished(struct builder *builder, struct error *err, const char *consequence);
/* Makes builder_finish() fail with `err`, unless it already would. */
void builder_fail(struct builder *builder, struct error *err);

static inline uint32_t builder_stack(struct builder *builder, uint32_t parent, uint32_t frame)
{
	return stacks_add(&builder->profile->stacks, parent, frame);
}

/* The weight is in the metric's present scale: see `decimals`. */
static inline void builder_add_sample(struct builder *builder, struct sample sample)
{
	vec_push(&builder->profile->samples, sample);
}

/* A sample without a time or CPU, as aggregated inputs have. */
static inline struct sample sample_untimed(uint32_t metric, uint32_t stack, int64_t weight)
{
	return (struct sample){.time = NO_TIME,
			       .weight = weight,
			       .stack = stack,
			       .count = 1,
			       .metric = metric,
			       .cpu = NO_CPU};
}
