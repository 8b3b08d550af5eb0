#include "base/output.h"
#include "cli/common/option_rows.h"

struct settings {
	const char *format, *output;
	struct write_options write;
};

#define AT(field) offsetof(struct settings, field)

static const struct option_row options[] = {
	{"to", 0, "cairn|folded|callgrind|pmcstat|pprof|otlp|speedscope|firefox|trace-event|perf-script",
	 OPTION_TEXT, AT(format), "The format to write. Default: what the name of the output ends in."},
	OUTPUT_OPTION_ROW(AT(output)),
	{"per-process", 0, NULL, OPTION_FLAG, AT(write.per_process),
	 "folded: start each stack with name-pid."},
	MARK_OPTION_ROWS(AT(write)),
	{0},
};

static const struct example examples[] = {
	{"cairn convert perf.data --to folded", "Print folded stacks, with inlined frames."},
	{"cairn convert before.cairn after.cairn --to cairn -o both.cairn", "Merge two profiles."},
	{"cairn convert -o cpu.pb.gz", "Export the last recording for pprof."},
	{"cairn convert --to callgrind -o callgrind.out", "Export the last recording for KCachegrind."},
	{0},
};

static struct error *format_by_file_name(const char *path, const char **format)
{
	static const char *const endings[][2] = {{".cairn", "cairn"},
						 {".folded", "folded"},
						 {".collapsed", "folded"},
						 {".pb.gz", "pprof"},
						 {".pprof", "pprof"},
						 {".pprof.gz", "pprof"},
						 {".callgrind", "callgrind"},
						 {".speedscope.json", "speedscope"},
						 {".speedscope", "speedscope"},
						 {".firefox.json", "firefox"},
						 {".trace.json", "trace-event"},
						 {".perf", "perf-script"},
						 {".otlp", "otlp"}};
	struct str name = str_basename(str_from(path));
	*format = str_starts_with(name, STR("callgrind.out")) ? "callgrind" : NULL;
	for (size_t i = 0; i < ARRAY_LEN(endings); i++)
		if (str_ends_with(name, str_from(endings[i][0])))
			*format = endings[i][1];
	if (*format)
		return NULL;
	const char *advice = str_ends_with(name, STR(".svg"))	 ? "; 'cairn flame' draws an SVG"
			     : str_ends_with(name, STR(".html")) ? "; 'cairn view' writes a page"
			     : str_ends_with(name, STR(".json")) ? ": speedscope, firefox or trace-event"
								 : "";
	return error_usage("--to must name the format to write%s", advice);
}

static struct error *run(struct invocation *invocation)
{
	const struct settings *settings = invocation->settings;
	const char *name = settings->format;
	if (!name)
		TRY(format_by_file_name(settings->output, &name));
	const struct format *format;
	TRY(format_for_writing(name, &format));
	SCOPED(output_deinit) struct output output;
	TRY(output_init(&output, settings->output));
	if (strcmp(format->name, "cairn") == 0)
		output_allow_replacing_input(&output);
	if (format->is_binary && isatty(fileno(output.file)))
		return error_usage("%s is a binary format; name a file with -o", format->name);
	struct profile_options shared = *invocation->shared;
	shared.uses_all_metrics = format->writes_all_metrics;
	SCOPED(opened_profile_deinit) struct opened_profile opened;
	TRY(opened_profile_init(&opened, &shared, invocation->arguments, invocation->argument_count));
	TRY(format->write(opened.view, &settings->write, output.file));
	return output_commit(&output);
}

const struct command convert_command = {
	.name = "convert",
	.summary = "write a profile in another format",
	.arguments = "[FILE...] (--to FORMAT | -o FILE)",
	.description =
		"Writes a profile in another tool's format, or in Cairn's own. Several files are merged "
		"into one profile. The options that choose what to show apply to the result.",
	.examples = examples,
	.options = options,
	.settings_size = sizeof(struct settings),
	.reads_profiles = true,
	.run = run,
};
