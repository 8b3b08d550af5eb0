#include "base/output.h"
#include "cli/common/option_rows.h"
#include "render/summary.h"

struct settings {
	int as_json;
	const char *output;
};

static const struct option_row options[] = {
	{"format", 0, "text|json", OPTION_CHOICE, offsetof(struct settings, as_json),
	 "The form of the output."},
	OUTPUT_OPTION_ROW(offsetof(struct settings, output)),
	{0},
};

static const struct example examples[] = {
	{"cairn info", "Check the last recording for truncated stacks, lost samples and missing names."},
	{"cairn info perf.data --format json", "List a file's events and totals for a script."},
	{0},
};

static struct error *run(struct invocation *invocation)
{
	const struct settings *settings = invocation->settings;
	SCOPED(output_deinit) struct output output;
	TRY(output_init(&output, settings->output));
	SCOPED(pager_deinit) struct pager pager;
	pager_init(&pager, &output, !invocation->avoids_pager);
	SCOPED(opened_profile_deinit) struct opened_profile opened;
	TRY(opened_profile_init_quietly(&opened, invocation->shared, invocation->arguments,
					invocation->argument_count));
	(settings->as_json ? summary_write_json : summary_write_text)(opened.view, output.file);
	return output_commit(&output);
}

const struct command info_command = {
	.name = "info",
	.summary = "say what a profile holds and how far it can be trusted",
	.arguments = "[FILE...]",
	.description =
		"Shows a profile's samples, metrics and threads; what was lost, throttled or multiplexed; "
		"how many stacks are complete, and why the others are not; how their frames were unwound; "
		"and the modules that lack symbols or debug information, with the remedy.",
	.examples = examples,
	.options = options,
	.settings_size = sizeof(struct settings),
	.reads_profiles = true,
	.run = run,
};
