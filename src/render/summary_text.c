#include <inttypes.h>
#include <sys/param.h>

#include "analysis/tables/census.h"
#include "analysis/tables/cost_table.h"
#include "analysis/tables/wait_table.h"
#include "analysis/view/metrics.h"
#include "base/text.h"
#include "binary/locate/remedy.h"
#include "profile/vocabulary.h"
#include "render/caution.h"
#include "render/name_fit.h"
#include "render/quantity.h"
#include "render/summary.h"
#include "render/summary_context.h"

enum { BRIEF_FUNCTIONS = 5, BRIEF_MODULES = 3, BRIEF_NAME_WIDTH = 72, LISTED_MODULES = 12 };
#define LABEL "%-12s"

static const char *plural(cost_t count, const char *ending)
{
	return count == 1 ? "" : ending;
}

static void write_statuses(const struct census *census, FILE *out)
{
	const char *separator = "";
	for (size_t i = 0; i < STACK_STATUS_COUNT; i++) {
		if (!census->by_status[i])
			continue;
		fprintf(out, "%s%s %s (%.2f%%)", separator, cost_text(census->by_status[i], 0).digits,
			stack_status_terms[i].phrase, cost_percent(census->by_status[i], census->samples));
		separator = ", ";
	}
	fputc('\n', out);
}

static void write_reasons(const struct census *census, FILE *out)
{
	for (size_t i = END_CUT; i < STACK_END_COUNT; i++)
		if (census->by_end[i])
			fprintf(out, LABEL "%s truncated: %s\n", "", cost_text(census->by_end[i], 0).digits,
				stack_end_terms[i].phrase);
}

/* Writes those counters from `first` to `last` that are not zero, under one label. */
static void write_counters(const struct profile *profile, const char *label, enum counter first,
			   enum counter last, FILE *out)
{
	for (size_t i = first; i <= last; i++) {
		if (!profile->counters[i])
			continue;
		struct cost_text count = cost_text(profile->counters[i], 0);
		struct str rest = str_from(counter_terms[i].phrase), word = str_next_word(&rest);
		AUTO(free) char *noun = xstrndup(word.ptr, word.len);
		fprintf(out, LABEL "%s %.*s%.*s\n", label, count.digits,
			STR_ARG(noun_for_count(noun, count.digits)), STR_ARG(rest));
		label = "";
	}
}

static void write_sampling_faults(const struct profile *profile, FILE *out)
{
	write_counters(profile, "Lost", COUNTER_LOST_RECORDS, COUNTER_LOST_RECORDS, out);
	write_counters(profile, "Throttled", COUNTER_THROTTLED, COUNTER_THROTTLED, out);
	write_counters(profile, "Thinned", COUNTER_THINNED, COUNTER_THINNED, out);
	uint64_t enabled = profile->counters[COUNTER_ENABLED_NS],
		 running = profile->counters[COUNTER_RUNNING_NS];
	if (running < enabled)
		fprintf(out, LABEL "the events had a counter for %.1f%% of the time\n", "Multiplexed",
			cost_percent(running, enabled));
}

static void write_caution(const struct view *view, FILE *out)
{
	SCOPED(caution_deinit) struct caution caution;
	caution_init(&caution, view);
	SCOPED(strbuf_deinit) struct strbuf gap = {0};
	caution_add_gap(&gap, &caution);
	if (gap.len)
		fprintf(out, LABEL "%s\n", "Caution:", strbuf_cstr(&gap));
	if (caution.truncated_percent >=
	    1) /* the lines around it count samples, which may weigh little or much */
		fprintf(out, LABEL "%s\n", "Caution:", strbuf_cstr(&caution.faults));
}

static void write_cpu_time(const struct profile *profile, FILE *out)
{
	if (profile->cpu_time_ns)
		fprintf(out, LABEL "%s, as the kernel counted it%s\n", "CPU time",
			duration_text((double)profile->cpu_time_ns).digits,
			profile->user_only ? "; only user space was sampled" : "");
}

static void write_metrics(const struct view *view, FILE *out)
{
	const struct profile *profile = view->profile;
	AUTO(free) struct metric_total *totals = metric_totals(profile);
	for (size_t i = 0; i < profile->metrics.len; i++) {
		const struct metric *metric = &profile->metrics.data[i];
		struct cost_text total = cost_text(totals[i].total, metric->decimals);
		struct str unit = noun_for_count(profile_string(profile, metric->unit), total.digits);
		fprintf(out, LABEL "%s: %s %.*s", i ? "" : "Metrics", profile_string(profile, metric->name),
			total.digits, STR_ARG(unit));
		if (totals[i].samples && metric->kind != METRIC_COUNTED)
			fprintf(out, " in %s %s%s", cost_text(totals[i].samples, 0).digits,
				metric->kind == METRIC_TRACED ? "call" : "sample",
				plural(totals[i].samples, "s"));
		fputs(profile->metrics.len > 1 && i == view->metric ? " (shown)\n" : "\n", out);
	}
}

static void add_remedy(struct strbuf *out, const char *path, enum module_state state)
{
	if (state == MODULE_DAMAGED)
		strbuf_add(out, STR("pass --debug-dir with a good copy"));
	else if (path[0] == '[')
		strbuf_add(out, str_starts_with(str_from(path), STR("[kernel"))
					? STR("pass --kallsyms with a copy of that kernel's /proc/kallsyms")
					: STR(""));
	else if (state == MODULE_MISSING)
		strbuf_add(out, STR("pass --sysroot or --debug-dir with a copy"));
	else
		remedy_for_debug_info(out, path, state == MODULE_SYMBOLS);
}

/* Nothing gives lines to what is not a file, such as [kernel.kallsyms] and [vdso]. */
static bool lacks_something(const char *path, enum module_state state)
{
	return state == MODULE_SYMBOLS ? path[0] != '[' : state >= MODULE_STRIPPED && state <= MODULE_DAMAGED;
}

static void write_modules(const struct view *view, const struct census *census, FILE *out)
{
	const struct profile *profile = view->profile;
	size_t lacking = 0;
	SCOPED(strset_deinit) struct strset remedies = {0};
	AUTO_VEC id_vec remedy_of = {0}, listed = {0};
	vec_foreach (share, &census->modules) {
		const struct module *module = &profile->modules.data[share->module];
		const char *path = profile_string(profile, module->path);
		if (!lacks_something(path, module->state) || lacking++ >= LISTED_MODULES)
			continue;
		SCOPED(strbuf_deinit) struct strbuf remedy = {0}, printable = {0};
		add_remedy(&remedy, path, module->state);
		text_add_printable(&printable, strbuf_str(&remedy));
		vec_push(&remedy_of, strset_add(&remedies, strbuf_str(&printable)));
		vec_push(&listed, share->module);
		if (lacking == 1)
			fputs("\nModules that lack something, with the share that passes through them:\n",
			      out);
		fprintf(out, "  %6.2f%%  %-21s %s\n", cost_percent(share->total, view->total),
			module_state_terms[module->state].phrase, path);
	}
	if (lacking > LISTED_MODULES)
		fprintf(out, "  and %zu more, which --format json lists\n", lacking - LISTED_MODULES);
	for (uint32_t remedy = 0; remedy < remedies.items.len; remedy++) {
		if (!remedies.items.data[remedy].len)
			continue;
		for (size_t i = 0, named = 0; i < listed.len; i++)
			if (remedy_of.data[i] == remedy)
				fprintf(out, "%s%s", named++ ? ", " : "For ",
					profile_module_name(profile, listed.data[i]));
		fprintf(out, ": %s\n", remedies.items.data[remedy].ptr);
	}
}

static void write_field(const struct profile *profile, const char *label, uint32_t string, FILE *out)
{
	if (string)
		fprintf(out, LABEL "%s\n", label, profile_string(profile, string));
}

static void write_threads(const struct census *census, FILE *out)
{
	fprintf(out, LABEL "%" PRIu64 " in %" PRIu64 " process%s\n", "Threads", census->threads,
		census->processes, plural(census->processes, "es"));
}

void summary_write_text(const struct view *view, FILE *out)
{
	const struct profile *profile = view->profile;
	SCOPED(census_deinit) struct census census;
	census_init(&census, view);
	write_field(profile, "Format", profile->format, out);
	write_field(profile, "Engine", profile->engine, out);
	write_field(profile, "Command", profile->command, out);
	summary_context_write_text(profile, out);
	if (census.duration >= 0)
		fprintf(out, LABEL "%s\n", "Duration", duration_text((double)census.duration).digits);
	write_threads(&census, out);
	write_metrics(view, out);
	if (profile->calls.len)
		fprintf(out, LABEL "%zu\n", "Calls",
			view->is_trace ? (size_t)view->calls : profile->calls.len);
	write_counters(profile, "Inexact", COUNTER_OPEN_CALLS, COUNTER_LOST_EVENTS, out);
	if (census.samples || !profile->calls.len)
		fprintf(out, LABEL "%s, and %" PRIu64 " lost\n", "Samples",
			cost_text(census.samples, 0).digits, profile->counters[COUNTER_LOST]);
	write_sampling_faults(profile, out);
	write_counters(profile, "Skipped", COUNTER_SKIPPED, COUNTER_SKIPPED, out);
	write_cpu_time(profile, out);
	write_caution(view, out);
	if (census.samples) {
		fprintf(out, LABEL, "Stacks");
		write_statuses(&census, out);
		write_reasons(&census, out);
	}
	write_counters(profile, "Frames", COUNTER_FRAMES_BY_RULE, COUNTER_FRAMES_BY_CHAIN, out);
	write_counters(profile, profile->counters[COUNTER_FRAMES_BY_RULE] ? "" : "Frames",
		       COUNTER_FRAMES_BY_INSTRUCTIONS, COUNTER_FRAMES_BY_INSTRUCTIONS, out);
	write_modules(view, &census, out);
}

/* Names the modules without symbols that matter, if there are any. Nothing gives the vDSO more than it has.
 */
static void write_nameless(const struct view *view, const struct census *census, FILE *out)
{
	size_t listed = 0;
	vec_foreach (share, &census->modules) {
		const struct module *module = &view->profile->modules.data[share->module];
		if (module->state < MODULE_STRIPPED ||
		    str_equal(profile_str(view->profile, module->path), STR("[vdso]")) ||
		    listed == BRIEF_MODULES || cost_percent(share->total, view->total) < 1)
			continue;
		if (listed++)
			fputs(", ", out);
		else
			fprintf(out, LABEL, "No symbols");
		fputs(profile_module_name(view->profile, share->module), out);
	}
	if (listed)
		fputs("; 'cairn info' gives the remedy\n", out);
}

static void write_top_functions(const struct view *view, FILE *out)
{
	SCOPED(cost_table_deinit) struct cost_table table;
	cost_table_init(&table, view, BY_FUNCTION, false);
	cost_table_sort(&table, ORDER_SELF);
	fputs("\n   self    total  function\n", out);
	for (size_t i = 0; i < MIN(table.rows.len, BRIEF_FUNCTIONS) && table.rows.data[i].self; i++) {
		const struct cost_row *row = &table.rows.data[i];
		SCOPED(strbuf_deinit) struct strbuf name = {0};
		name_add_fitted(&name, row->name, BRIEF_NAME_WIDTH);
		fprintf(out, "%6.2f%%  %6.2f%%  %s\n", cost_percent(row->self, view->total),
			cost_percent(row->total, view->total), strbuf_cstr(&name));
	}
}

static void write_top_waits(const struct view *view, FILE *out)
{
	SCOPED(wait_table_deinit) struct wait_table table;
	wait_table_init(&table, view);
	for (size_t i = 0; i < MIN(table.rows.len, BRIEF_FUNCTIONS); i++) {
		const struct wait_row *row = &table.rows.data[i];
		SCOPED(strbuf_deinit) struct strbuf names = {0};
		name_add_fitted(&names,
				row->symbol ? view->symbols.data[row->symbol].name : STR(NO_FRAMES_NAME),
				BRIEF_NAME_WIDTH / 2);
		strbuf_add(&names, STR(" in "));
		name_add_fitted(&names, view->symbols.data[row->callee].name, BRIEF_NAME_WIDTH / 2);
		fprintf(out, "%s%6.2f%%  %s\n", i ? "" : "\n waited  function\n",
			cost_percent(row->total, view->total), strbuf_cstr(&names));
	}
}

void summary_write_brief(const struct view *view, FILE *out)
{
	SCOPED(census_deinit) struct census census;
	census_init(&census, view);
	fprintf(out, LABEL "%s from %" PRIu64 " thread%s, and %" PRIu64 " lost\n", "Samples",
		cost_text(census.samples, 0).digits, census.threads, plural(census.threads, "s"),
		view->profile->counters[COUNTER_LOST]);
	write_sampling_faults(view->profile, out);
	write_caution(view, out);
	if (!census.samples)
		return;
	fprintf(out, LABEL, "Stacks");
	write_statuses(&census, out);
	write_reasons(&census, out);
	write_nameless(view, &census, out);
	write_top_functions(view, out);
	write_top_waits(view, out);
}
