#include <locale.h>

#include "base/privilege.h"
#include "cli/common/option_rows.h"
#include "cli/recording/top_source.h"
#include "render/terminal/terminal.h"

struct settings {
	struct source_paths sources;
	struct target_options target;
	struct recorder_options recorder;
};

#define AT(field) offsetof(struct settings, field)

static const struct option_row options[] = {
	{"pid", 'p', "PID[,PID]", OPTION_LIST, AT(target.pids),
	 "Sample these running processes, and show them live."},
	{"all", 'a', NULL, OPTION_FLAG, AT(target.machine),
	 "Sample the whole machine, live. Needs privileges."},
	{"event", 'e', "EVENT", OPTION_LIST, AT(recorder.events),
	 "Live: sample this event, as for 'cairn record'."},
	{"frequency", 'F', "HZ", OPTION_COUNT, AT(recorder.rate.frequency),
	 "Live: samples a second. Default: 999."},
	{"off-cpu", 0, NULL, OPTION_FLAG, AT(recorder.off_cpu), "Live: also sample waits. Needs privileges."},
	SOURCE_OPTION_ROWS(AT(sources)),
	{0},
};

static const struct example examples[] = {
	{"cairn top", "Browse the last recording."},
	{"cairn top -p 4242", "Watch a running process."},
	{"cairn top perf.data --focus parse", "Browse the stacks that pass through a function."},
	{0},
};

enum { CONTEXT_LINES = 40 };

static struct error *browse_live(const struct invocation *invocation, struct terminal_options *browser)
{
	const struct settings *settings = invocation->settings;
	if (invocation->argument_count)
		return error_usage("a file cannot go with -p or -a");
	struct recorder_options recorder = settings->recorder;
	recorder.paths = invocation->shared->read.paths;
	AUTO(top_source_destroy) struct top_source *source = NULL;
	TRY(top_source_create(&settings->target, &recorder, &source));
	SCOPED(strbuf_deinit) struct strbuf title = {0};
	vec_foreach (pids, &settings->target.pids)
		strbuf_printf(&title, "%s%s", title.len ? "," : "process ", *pids);
	browser->title = settings->target.machine ? "the whole machine" : strbuf_cstr(&title);
	browser->live = (struct live_source){top_source_next, top_source_has_ended, source};
	return terminal_browse(browser);
}

static struct error *run(struct invocation *invocation)
{
	const struct settings *settings = invocation->settings;
	if (!isatty(STDOUT_FILENO))
		return error_new("top needs a terminal; 'cairn report' writes the same figures as text");
	TRY(source_paths_check(&settings->sources));
	/* Names are UTF-8, whatever the user's locale. */
	setlocale(LC_CTYPE, "C.UTF-8");
	struct terminal_options browser = {
		.view = invocation->shared->view,
		.annotation = {.context = CONTEXT_LINES,
			       .sources = settings->sources,
			       .binaries = &invocation->shared->read.paths},
		.colour = wants_colour(stdout),
	};
	if (settings->target.machine || settings->target.pids.len)
		return browse_live(invocation, &browser);
	TRY(privilege_give_up());
	SCOPED(opened_profile_deinit) struct opened_profile opened;
	TRY(opened_profile_init(&opened, invocation->shared, invocation->arguments,
				invocation->argument_count));
	browser.title = opened.name;
	browser.profile = opened.profile;
	return terminal_browse(&browser);
}

const struct command top_command = {
	.name = "top",
	.summary = "browse a profile in the terminal",
	.arguments = "[FILE... | -p PID[,PID] | -a]",
	.description = "An interactive browser with a table of functions, trees of callees and callers, a "
		       "flame graph, annotated source and a choice of threads. Enter drills down, Esc goes "
		       "back, and ? lists the keys.\n\n"
		       "With -p or -a it samples while it runs, and shows the sums since its start.",
	.examples = examples,
	.options = options,
	.settings_size = sizeof(struct settings),
	.reads_profiles = true,
	.may_record = true,
	.run = run,
};
