#include "cli/common/option_rows.h"
#include "formats/perf_script/write.h"

static const struct option_row options[] = {OUTPUT_OPTION_ROW(0), {0}};

static const struct example examples[] = {
	{"cairn script --time 2..2.1", "Read the samples of a tenth of a second, one by one."},
	{"cairn script | stackcollapse-perf.pl | flamegraph.pl > out.svg",
	 "Feed a tool that expects perf's text."},
	{0},
};

static struct error *run(struct invocation *invocation)
{
	const char *const *path = invocation->settings;
	SCOPED(output_deinit) struct output output;
	TRY(output_init(&output, *path));
	SCOPED(pager_deinit) struct pager pager;
	pager_init(&pager, &output, !invocation->avoids_pager);
	SCOPED(opened_profile_deinit) struct opened_profile opened;
	TRY(opened_profile_init(&opened, invocation->shared, invocation->arguments,
				invocation->argument_count));
	TRY(script_write(opened.view, &(struct write_options){0}, output.file));
	return output_commit(&output);
}

const struct command script_command = {
	.name = "script",
	.summary = "print each sample with its stack, as perf script does",
	.arguments = "[FILE...]",
	.description =
		"Prints the samples of one metric in order of time: the thread, its CPU, the time and the "
		"period, and then the stack from the innermost frame out. It is the text of 'perf script -F "
		"+pid --ns', which FlameGraph's scripts and Cairn itself read.",
	.examples = examples,
	.options = options,
	.settings_size = sizeof(const char *),
	.reads_profiles = true,
	.run = run,
};
