#include "render/caution.h"

#include <inttypes.h>
#include <math.h>

#include "analysis/diff/heap_margin.h"
#include "profile/heap.h"
#include "profile/vocabulary.h"
#include "render/quantity.h"

#define TOLERANCE 0.05
#define LEAST_GAP_NS 1e7  /* the kernel's accounts of children are in hundredths of a second */
#define TELLING_SHARE 0.2 /* of the gap, which a cause must be able to explain */
#define NOISE_SIGMAS 4

struct gap {
	const struct profile *profile;
	double missing_ns; /* negative if the samples add up to more */
	double sample_ns;  /* what one sample stands for */
	double samples;
};

static bool could_explain(const struct gap *gap, enum counter periods)
{
	return (double)gap->profile->counters[periods] * gap->sample_ns >= TELLING_SHARE * gap->missing_ns;
}

static void add_causes_of_missing(struct strbuf *out, const struct gap *gap)
{
	const uint64_t *counters = gap->profile->counters;
	if (could_explain(gap, COUNTER_NEW_TASKS))
		strbuf_printf(
			out,
			" %" PRIu64
			" threads or processes were started, and sampling per task misses up to a "
			"period of each, so short ones vanish: record per CPU, with sudo and --sampling cpu, "
			"or raise -F.",
			counters[COUNTER_NEW_TASKS]);
	if (gap->profile->user_only)
		strbuf_printf(
			out,
			" Time in the kernel is missing, as only user space was sampled: record with sudo, "
			"or with kernel.perf_event_paranoid=1, and without :u.");
	if (could_explain(gap, COUNTER_LOST))
		strbuf_printf(out, " %" PRIu64 " %s lost to full buffers: lower -F, or record with sudo.",
			      counters[COUNTER_LOST],
			      counters[COUNTER_LOST] == 1 ? "sample was" : "samples were");
	if (counters[COUNTER_THROTTLED])
		strbuf_printf(out, " The kernel throttled sampling: lower -F, or raise "
				   "kernel.perf_event_max_sample_rate.");
	if (could_explain(gap, COUNTER_SKIPPED))
		strbuf_printf(out,
			      " %" PRIu64
			      " samples were skipped, as another BPF program was running or interrupts "
			      "were held up: record tracepoints apart, or use --engine perf.",
			      counters[COUNTER_SKIPPED]);
}

/* The kernel ends a sleep up to 50 µs early if that saves an interrupt. A clock that runs while the thread
 * sleeps can so pull it into step. */
static const char *other_cause(const struct gap *gap)
{
	if (fabs(gap->missing_ns) <= NOISE_SIGMAS * sqrt(gap->samples + 1) * gap->sample_ns)
		return "With so few samples that may be chance: record for longer, or raise -F.";
	const char *sampling = profile_property(gap->profile, PROPERTY_SAMPLING);
	bool is_per_cpu = sampling && strcmp(sampling, SAMPLED_PER_CPU) == 0;
	if (gap->missing_ns > 0 && is_per_cpu)
		return "The likely cause is threads that run briefly between short sleeps, and fall into "
		       "step with the clock of their CPU: record with --sampling task.";
	if (gap->missing_ns > 0)
		return "The likely cause is frequent sleeps, as sampling per task misses the time that the "
		       "kernel takes to wake a thread; or a setuid program, which ends such sampling "
		       "(record with sudo).";
	if (is_per_cpu)
		return "The likely cause is threads that sleep in step with the clock of their CPU (record "
		       "with --sampling task), or time in interrupts, which the kernel may count apart.";
	return "The likely cause is time in interrupts, which the kernel may count apart; it is under the "
	       "kernel's own frames, and --ignore leaves it out.";
}

static struct gap measure_gap(const struct profile *profile)
{
	double sampled = (double)profile->counters[COUNTER_SAMPLED_NS];
	struct gap gap = {profile, (double)profile->cpu_time_ns - sampled, 1e6, 0};
	vec_foreach (sample, &profile->samples) {
		unsigned traits = profile->metrics.data[sample->metric].traits;
		gap.samples += (traits & (METRIC_CPU_TIME | METRIC_DERIVED)) == METRIC_CPU_TIME;
	}
	if (gap.samples > 0 && sampled > 0)
		gap.sample_ns = sampled / gap.samples;
	return gap;
}

static void find_gap(struct caution *caution, const struct profile *profile, const struct metric *metric)
{
	double real = (double)profile->cpu_time_ns, sampled = (double)profile->counters[COUNTER_SAMPLED_NS];
	if (!profile->cpu_time_ns || !(metric->traits & METRIC_CPU_TIME) ||
	    fabs(real - sampled) <= fmax(TOLERANCE * real, LEAST_GAP_NS))
		return;
	strbuf_printf(&caution->gap, "the samples cover %s of %s of CPU time: %.0f%% %s",
		      duration_text(sampled).digits, duration_text(real).digits,
		      100 * fabs(real - sampled) / real, sampled < real ? "is missing" : "too much");
	struct gap gap = measure_gap(profile);
	if (gap.missing_ns > 0)
		add_causes_of_missing(&caution->advice, &gap);
	if (!caution->advice.len)
		strbuf_printf(&caution->advice, " %s", other_cause(&gap));
}

/* By cost, not by count: one truncated wait may outweigh thousands of whole ones. */
static void find_truncation(struct caution *caution, const struct view *view)
{
	if (!view->truncated_samples)
		return;
	cost_t truncated = 0;
	vec_foreach (sample, &view->profile->samples)
		if (sample->metric == view->metric && stack_end_status(sample->end) == STATUS_TRUNCATED &&
		    view_sample_stack(view, sample) != NO_ID)
			truncated += view_sample_cost(view, sample);
	caution->truncated_percent = cost_percent(truncated, view->total);
	strbuf_printf(&caution->faults, "stacks truncated: %s (%.2f%% of the total)",
		      cost_text(view->truncated_samples, 0).digits, caution->truncated_percent);
}

static void find_own_cost(struct caution *caution, const struct view *view)
{
	enum { TOLERATED_PERCENT = 10 };
	const struct profile *profile = view->profile;
	uint32_t library = 0;
	for (uint32_t i = 1; i < profile->modules.len; i++)
		if (str_starts_with(str_from(profile_module_name(profile, i)), STR(HEAP_LIBRARY_PREFIX)))
			library = i;
	if (!library || view->metric == NO_ID ||
	    !(profile->metrics.data[view->metric].traits & METRIC_CPU_TIME))
		return;
	/* The library also calls the allocator, whose time is the program's. */
	const struct stacks *stacks = view->stacks;
	AUTO(free) bool *is_own = xcalloc(stacks->len, sizeof *is_own);
	for (size_t i = 1; i < stacks->len; i++) {
		const struct frame *frame = &profile->frames.data[stacks->data[i].frame];
		is_own[i] = frame->kind == FRAME_USER
				    ? profile->functions.data[frame->function].module == library
				    : is_own[stacks->data[i].parent];
	}
	cost_t own = 0;
	vec_foreach (tally, &view->tallies)
		own += is_own[tally->stack] ? tally->self : 0;
	if (cost_percent(own, view->total) > TOLERATED_PERCENT)
		strbuf_join(&caution->faults, "; ",
			    "spent on --heap itself, in " HEAP_LIBRARY_PREFIX "*.so: %.0f%%",
			    cost_percent(own, view->total));
}

static void find_heap_margin(struct caution *caution, const struct view *view)
{
	const double tolerated_share = 0.15;
	double margin = heap_margin(view);
	if (margin > tolerated_share * (double)view->total)
		strbuf_join(&caution->faults, "; ",
			    "sampling may put the total off by %s, which a smaller --heap-interval narrows",
			    quantity_text(view, (cost_t)margin).digits);
}

void caution_init(struct caution *caution, const struct view *view)
{
	static const enum counter faults[] = {
		COUNTER_LOST,	    COUNTER_LOST_RECORDS,    COUNTER_THROTTLED,
		COUNTER_OPEN_CALLS, COUNTER_UNMATCHED_EXITS, COUNTER_MISMATCHED_EXITS,
		COUNTER_LOST_EVENTS};
	*caution = (struct caution){0};
	if (view->metric != NO_ID)
		find_gap(caution, view->profile, &view->profile->metrics.data[view->metric]);
	find_truncation(caution, view);
	find_own_cost(caution, view);
	find_heap_margin(caution, view);
	for (size_t i = 0; i < ARRAY_LEN(faults); i++) {
		uint64_t count = view->profile->counters[faults[i]];
		if (count)
			strbuf_join(&caution->faults, "; ", "%s: %" PRIu64, counter_terms[faults[i]].phrase,
				    count);
	}
	if (view_has_gap(view))
		strbuf_join(&caution->faults, "; ", "not recorded: %.0f%% of --time",
			    100 * view->unrecorded_share);
	uint64_t enabled = view->profile->counters[COUNTER_ENABLED_NS],
		 running = view->profile->counters[COUNTER_RUNNING_NS];
	if (running < enabled)
		strbuf_join(&caution->faults, "; ", "events multiplexed: counted %.0f%% of the time",
			    cost_percent(running, enabled));
}

void caution_deinit(struct caution *caution)
{
	strbuf_deinit(&caution->gap);
	strbuf_deinit(&caution->advice);
	strbuf_deinit(&caution->faults);
}

void caution_add_gap(struct strbuf *out, const struct caution *caution)
{
	if (caution->gap.len)
		strbuf_printf(out, "%.*s.%.*s", STR_ARG(strbuf_str(&caution->gap)),
			      STR_ARG(strbuf_str(&caution->advice)));
}

void caution_add_profile_gap(struct strbuf *out, const struct profile *profile)
{
	SCOPED(caution_deinit) struct caution caution = {0};
	vec_foreach (metric, &profile->metrics)
		if (!caution.gap.len)
			find_gap(&caution, profile, metric);
	caution_add_gap(out, &caution);
}
