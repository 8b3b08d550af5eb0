#include "cli/common/profiles.h"

#include <errno.h>
#include <sys/stat.h>

#include "analysis/view/metrics.h"
#include "analysis/view/time_range.h"
#include "base/overwrite.h"
#include "cli/messages.h"
#include "formats/load.h"
#include "profile/heap.h"

#define VIEW(field) offsetof(struct profile_options, view.field)
#define READ(field) offsetof(struct profile_options, read.field)

const struct option_row view_option_rows[] = {
	{"metric", 0, "NAME", OPTION_TEXT, VIEW(metric),
	 "The event to show. Default: the one that the file prefers, or else the one with most samples."},
	{"weight", 0, "value|samples|calls", OPTION_CHOICE, VIEW(weighting),
	 "Add up the metric's values (the default), or count samples or calls."},
	{"per-thread", 0, NULL, OPTION_FLAG, VIEW(per_thread), "Keep threads apart."},
	{"thread", 0, "TID|RE", OPTION_LIST, VIEW(threads),
	 "Keep these threads, by id or by name. Repeatable."},
	{"process", 0, "PID|RE", OPTION_LIST, VIEW(processes), "Keep these processes, likewise."},
	{"command", 0, "RE", OPTION_LIST, VIEW(commands),
	 "Keep processes whose command line matches. Repeatable."},
	{"time", 0, "FROM..TO", OPTION_TEXT, VIEW(time),
	 "Keep this span: from the profile's start, as in 1.5..3 (seconds), 200ms.. or ..50%; or by the "
	 "clock, as "
	 "in 14:03:07.250..14:03:09 or with RFC 3339 dates."},
	{"label", 0, "NAME=VALUE", OPTION_LIST, VIEW(labels),
	 "Keep samples with this label. For a number, VALUE may be a range such as 1000..4096. Repeatable."},
	{"slower-than", 0, "[FUNCTION:]LIMIT", OPTION_TEXT, VIEW(slower_than),
	 "Keep what happened inside calls that took longer than a duration or a percentile: 20ms, p99, "
	 "handle:p99. "
	 "Without a function, the outermost calls are judged."},
	{"faster-than", 0, "[FUNCTION:]LIMIT", OPTION_TEXT, VIEW(faster_than),
	 "Keep what happened inside the other calls."},
	{"module", 0, "RE", OPTION_LIST, VIEW(modules),
	 "Keep stacks that pass through a matching binary or library. Repeatable."},
	{"focus", 0, "RE", OPTION_LIST, VIEW(focus),
	 "Keep stacks that have a matching function. Repeatable."},
	{"ignore", 0, "RE", OPTION_LIST, VIEW(ignore),
	 "Drop stacks that have a matching function. Repeatable."},
	{"hide", 0, "RE", OPTION_LIST, VIEW(hide),
	 "Drop matching frames; their self cost goes to the caller. Repeatable."},
	{"hide-module", 0, "RE", OPTION_LIST, VIEW(hide_modules),
	 "Drop the frames of matching binaries and libraries, likewise. Repeatable."},
	{"no-kernel", 0, NULL, OPTION_FLAG, VIEW(no_kernel), "Drop the kernel's frames, likewise."},
	{"frames", 0, "mixed|native|script", OPTION_CHOICE, VIEW(frames),
	 "Show the frames of Python, Java and JavaScript among the native ones, not at all, or alone. "
	 "Default: mixed."},
	{"no-inline", 0, NULL, OPTION_FLAG, VIEW(no_inline),
	 "Count inlined code as the function that holds it."},
	{"full-names", 0, NULL, OPTION_FLAG, VIEW(full_names),
	 "Show whole names with parameter lists, which keeps overloads apart."},
	{"fold-recursion", 0, NULL, OPTION_FLAG, VIEW(fold_recursion),
	 "Show a function that calls itself as one frame."},
	{"max-depth", 0, "N", OPTION_COUNT, VIEW(max_depth),
	 "Keep the outermost N frames of each stack; with --to pmcstat, the innermost."},
	{0},
};

const struct option_row read_option_rows[] = {
	{"sysroot", 0, "DIR", OPTION_TEXT, READ(paths.sysroot),
	 "Look for the recorded binaries below this folder."},
	{"debug-dir", 0, "DIR", OPTION_LIST, READ(paths.debug_dirs),
	 "Also look here for binaries and debug files. Repeatable."},
	{"kallsyms", 0, "FILE", OPTION_TEXT, READ(paths.kallsyms),
	 "A copy of the recorded kernel's /proc/kallsyms."},
	{"addresses", 0, NULL, OPTION_FLAG, READ(addresses), "Keep frames without a name apart, by address."},
	{"kernel-dir", 0, "DIR", OPTION_TEXT, READ(paths.kernel_dir),
	 "pmclog: the folder of the kernel and its modules."},
	{"event-name", 0, "NAME", OPTION_LIST, READ(event_names),
	 "pmclog: names the next event that the log leaves unnamed. Repeatable."},
	{"symbols", 0, "FILE", OPTION_LIST, READ(symbol_files),
	 "CTF: a binary or nm listing that names the trace's addresses. Repeatable."},
	{"entry-event", 0, "NAME", OPTION_TEXT, READ(trace.entry_event),
	 "CTF: the event that starts a call."},
	{"exit-event", 0, "NAME", OPTION_TEXT, READ(trace.exit_event), "CTF: the event that ends a call."},
	{"name-field", 0, "NAME", OPTION_TEXT, READ(trace.name),
	 "CTF: the field with the function's name or address."},
	{"thread-field", 0, "NAME", OPTION_TEXT, READ(trace.thread), "CTF: the field with the thread."},
	{"process-field", 0, "NAME", OPTION_TEXT, READ(trace.process), "CTF: the field with the process."},
	{0},
};

/* It is not if the file itself says what to show, or if all else is empty or made of the same samples. */
static bool choice_is_in_doubt(const struct view *view, const struct metric_total *totals)
{
	const struct profile *profile = view->profile;
	bool is_merged = strchr(profile_string(profile, profile->format), '+');
	if (profile->metrics.data[view->metric].name == profile->preferred_metric && !is_merged)
		return false;
	for (uint32_t i = 0; i < profile->metrics.len; i++)
		if (i != view->metric && totals[i].samples &&
		    !(profile->metrics.data[i].traits & METRIC_DERIVED))
			return true;
	return false;
}

void mention_other_metrics(const struct view *view)
{
	const struct profile *profile = view->profile;
	if (profile->metrics.len < 2 || view->options.metric)
		return;
	enum { MOST_NAMED_METRICS = 10 };
	AUTO(free) struct metric_total *totals = metric_totals(profile);
	if (!choice_is_in_doubt(view, totals))
		return;
	SCOPED(strbuf_deinit) struct strbuf others = {0};
	for (uint32_t i = 0, named = 0; i < profile->metrics.len; i++) {
		const struct metric *metric = &profile->metrics.data[i];
		if (totals[i].samples && named++ == MOST_NAMED_METRICS) {
			strbuf_printf(&others, ", and more that 'cairn info' lists");
			break;
		}
		if (i != view->metric && totals[i].samples)
			strbuf_join(&others, ", ", "%s (%s %s%s)", profile_string(profile, metric->name),
				    cost_text(totals[i].samples, 0).digits,
				    metric->kind == METRIC_TRACED ? "call" : "sample",
				    totals[i].samples == 1 ? "" : "s");
	}
	say("showing %s; --metric chooses from the others: %s", view->metric_name, strbuf_cstr(&others));
}

static struct error *load(const struct profile_options *options, const char *const *paths, size_t count,
			  struct profile **profile)
{
	static const char *const default_path = DEFAULT_PROFILE;
	if (!count && access(default_path, F_OK) < 0 && errno == ENOENT)
		return error_new("there is no " DEFAULT_PROFILE " here; name a file%s, or make one with "
				 "'cairn record -- COMMAND'",
				 access("perf.data", F_OK) == 0 ? ", such as perf.data" : "");
	/* A folder is a trace, whose time goes to decoding: huge pages would only cost it memory. */
	struct stat first;
	if (!count || stat(paths[0], &first) < 0 || !S_ISDIR(first.st_mode))
		alloc_prefer_huge_pages();
	struct read_options read = options->read;
	read.progress = progress_bar();
	read.time = count == 1 ? options->view.time : NULL;
	struct error *err = load_profile(count ? paths : &default_path, count ? count : 1, &read, profile);
	progress_bar_clear();
	return err;
}

static struct error *spare_named_files(const struct read_options *options, const struct profile *profile)
{
	TRY(overwrite_check_path(options->paths.kallsyms));
	vec_foreach (path, &options->symbol_files)
		TRY(overwrite_check_path(*path));
	vec_foreach (module, &profile->modules)
		if (str_starts_with(profile_str(profile, module->path), STR("/")))
			TRY(overwrite_check_path(profile_string(profile, module->path)));
	return NULL;
}

/* So that the live bytes of a span are those that were allocated in it and not freed by its end. A wrong
 * range is for the view to report. */
static void stop_heap_with_span(struct profile *profile, const char *time)
{
	struct time_span span = {.wall_zero = profile->wall_zero};
	struct time_range range;
	if (!time || !profile->freed_blocks.len || !profile_time_span(profile, &span.first, &span.last))
		return;
	AUTO(error_destroy) struct error *err = time_range_parse(time, &span, &range);
	if (!err)
		profile_stop_heap_at(profile, range.to);
}

struct error *opened_profile_init_quietly(struct opened_profile *opened,
					  const struct profile_options *options, const char *const *paths,
					  size_t count)
{
	*opened =
		(struct opened_profile){.name = count > 1 ? xasprintf("%s and %zu more", paths[0], count - 1)
							  : xstrdup(count ? paths[0] : DEFAULT_PROFILE)};
	TRY(load(options, paths, count, &opened->profile));
	TRY(spare_named_files(&options->read, opened->profile));
	vec_foreach (warning, &opened->profile->warnings)
		say("warning: %s", profile_string(opened->profile, *warning));
	stop_heap_with_span(opened->profile, options->view.time);
	TRY(view_create(opened->profile, &options->view, &opened->view));
	vec_foreach (note, &opened->view->notes)
		say("%s", *note);
	return NULL;
}

struct error *opened_profile_init(struct opened_profile *opened, const struct profile_options *options,
				  const char *const *paths, size_t count)
{
	TRY(opened_profile_init_quietly(opened, options, paths, count));
	if (!options->uses_all_metrics || opened->profile->calls.len ||
	    options->view.weighting != WEIGHT_VALUE)
		mention_other_metrics(opened->view);
	return NULL;
}

void opened_profile_deinit(struct opened_profile *opened)
{
	view_destroy(opened->view);
	profile_destroy(opened->profile);
	free(opened->name);
}
