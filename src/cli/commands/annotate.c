#include "analysis/annotate/subject.h"
#include "base/output.h"
#include "cli/common/option_rows.h"
#include "cli/messages.h"
#include "formats/load.h"
#include "render/report/annotation.h"

struct settings {
	struct annotation_options annotation;
	const char *output;
	int format;
	bool assembly;
};

static const struct settings defaults = {.annotation.context = DEFAULT_CONTEXT_LINES};

#define AT(field) offsetof(struct settings, field)

static const struct option_row options[] = {
	{"asm", 0, NULL, OPTION_FLAG, AT(assembly), "Show the instructions, below their source lines."},
	{"context", 0, "N", OPTION_WHOLE, AT(annotation.context),
	 "Show N lines around each line that has a cost. Default: 5."},
	SOURCE_OPTION_ROWS(AT(annotation.sources)),
	FORMAT_OPTION_ROW(AT(format)),
	OUTPUT_OPTION_ROW(AT(output)),
	{0},
};

static const struct example examples[] = {
	{"cairn annotate", "Show the lines of the hottest function."},
	{"cairn annotate src/parser.c", "Show the cost of every line of a file."},
	{"cairn annotate parse_line", "Show the cost of each line of parse_line in the last recording."},
	{"cairn annotate 'Matrix::multiply' perf.data --asm", "Show the cost of each instruction."},
	{"cairn annotate main --source-map /build/app=.",
	 "Find the sources of a program that was built elsewhere."},
	{0},
};

static struct error *run(struct invocation *invocation)
{
	const struct settings *settings = invocation->settings;
	const char *first = invocation->arguments[0], *name = first && !load_recognizes(first) ? first : NULL;
	TRY(source_paths_check(&settings->annotation.sources));
	SCOPED(output_deinit) struct output output;
	TRY(output_init(&output, settings->output));
	SCOPED(pager_deinit) struct pager pager;
	pager_init(&pager, &output, !invocation->avoids_pager);
	SCOPED(opened_profile_deinit) struct opened_profile opened;
	TRY(opened_profile_init(&opened, invocation->shared, invocation->arguments + (name != NULL),
				invocation->argument_count - (name != NULL)));
	struct annotation_options wanted = settings->annotation;
	wanted.binaries = &invocation->shared->read.paths;
	SCOPED(strbuf_deinit) struct strbuf remark = {0};
	TRY(annotation_choose(opened.view, name, &remark, &wanted));
	if (remark.len)
		say("%s", strbuf_cstr(&remark));
	if (wanted.file && settings->assembly)
		return error_usage("--asm needs a function, but '%s' is a source file", name);
	SCOPED(annotation_deinit) struct annotation annotation;
	annotation_init(&annotation, opened.view, &wanted);
	if (settings->assembly)
		TRY(annotation_add_assembly(&annotation));
	else
		annotation_add_source(&annotation);
	vec_foreach (note, &annotation.notes.items)
		say("%s", note->ptr);
	struct report_style style = style_for(output.file, settings->format, opened.view);
	annotation_write(&annotation, opened.name, &style, output.file);
	return output_commit(&output);
}

const struct command annotate_command = {
	.name = "annotate",
	.summary = "show the cost of a function's source lines or instructions",
	.arguments = "[FUNCTION | SOURCE] [FILE...]",
	.description =
		"Shows a function's source with the cost of each line, as a percentage of the whole profile. "
		"Self is what the line's own code cost; total adds what it calls. Inlined copies of the "
		"function count too.\n\n"
		"FUNCTION is a name or, if no function has that name, a pattern. Without it, the "
		" function with most self cost is shown. With the name of a SOURCE file, all of that file "
		"is.",
	.examples = examples,
	.options = options,
	.defaults = &defaults,
	.settings_size = sizeof(struct settings),
	.reads_profiles = true,
	.run = run,
};
