#include "base/output.h"
#include "cli/common/browser.h"
#include "cli/common/option_rows.h"
#include "cli/common/picture_kind.h"

struct settings {
	const char *output;
	struct html_options page;
};

#define AT(field) offsetof(struct settings, field)

static const struct option_row options[] = {
	{"output", 'o', "FILE", OPTION_TEXT, AT(output), "Write the page here, and open no browser."},
	{"title", 0, "TEXT", OPTION_TEXT, AT(page.title), "The page's title. Default: the input's name."},
	{"embed-source", 0, NULL, OPTION_FLAG, AT(page.embed_source),
	 "Put the hot source files in the page. Without this, it holds no source code."},
	{"time-step", 0, "SECONDS", OPTION_SECONDS, AT(page.time_step),
	 "Keep times only this finely, for a smaller page. Default: only above 4 million samples."},
	SOURCE_OPTION_ROWS(AT(page.sources)),
	{0},
};

static const struct example examples[] = {
	{"cairn view", "Open the last recording in the browser."},
	{"cairn view perf.data -o slow-start.html", "Write one file to attach to a ticket."},
	{"cairn view --embed-source --thread worker", "Explore the workers, down to their source lines."},
	{0},
};

static struct error *run(struct invocation *invocation)
{
	const struct settings *settings = invocation->settings;
	TRY(source_paths_check(&settings->page.sources));
	enum picture_kind kind;
	TRY(picture_kind_of(settings->output, &kind));
	SCOPED(output_deinit) struct output output = {0};
	if (settings->output)
		TRY(output_init(&output, settings->output));
	SCOPED(opened_profile_deinit) struct opened_profile opened;
	TRY(opened_profile_init(&opened, invocation->shared, invocation->arguments,
				invocation->argument_count));
	struct html_options page = settings->page;
	if (!page.title)
		page.title = opened.name;
	if (!settings->output)
		return browser_show_view(opened.view, &page, stdout);
	if (kind == PICTURE_SVG)
		flame_write(opened.view, &(struct flame_options){FLAME_DEFAULTS, .title = page.title},
			    output.file);
	else
		html_write(opened.view, &page, output.file);
	return output_commit(&output);
}

const struct command view_command = {
	.name = "view",
	.summary = "explore a profile in the browser",
	.arguments = "[FILE...]",
	.description =
		"Opens a profile in the browser: flame graph, timeline, function table, call tree and "
		"source lines, for any range of time and choice of threads. The page is one HTML file, "
		"which needs no network and no server.\n\n"
		"Without -o, the page goes to a new file in TMPDIR, whose path is printed. If there is a "
		"display, the program named by BROWSER, or else xdg-open, is started on it.",
	.examples = examples,
	.options = options,
	.settings_size = sizeof(struct settings),
	.reads_profiles = true,
	.run = run,
};
