#include <locale.h>

#include "cli/messages.h"
#include "cli/reporting.h"
#include "render/terminal/terminal.h"

struct settings {
	struct source_paths sources;
};

#define AT(field) offsetof(struct settings, field)

static const struct option_row options[] = {
	SOURCE_OPTION_ROWS(AT(sources)),
	{0},
};

static const struct example examples[] = {
	{"cairn top", "Browse the last recording."},
	{"cairn top perf.data --focus parse", "Browse the stacks that pass through a function."},
	{0},
};

enum { CONTEXT_LINES = 40 };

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
	.arguments = "[FILE...]",
	.description = "An interactive browser with a table of functions, trees of callees and callers, a "
		       "flame graph, "
		       "annotated source and a choice of threads. Enter drills down, Esc goes back, and ? "
		       "lists the keys.",
	.examples = examples,
	.options = options,
	.settings_size = sizeof(struct settings),
	.reads_profiles = true,
	.run = run,
};
