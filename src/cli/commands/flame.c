#include "render/svg/flame.h"

#include "base/output.h"
#include "cli/common/option_rows.h"
#include "cli/common/picture_kind.h"
#include "cli/messages.h"
#include "render/html.h"

#define DEFAULT_PICTURE "flame.svg"

struct settings {
	const char *output;
	struct flame_options flame;
};

#define AT(field) offsetof(struct settings, field)

static const struct option_row options[] = {
	OUTPUT_OPTION_ROW(AT(output)),
	{"inverted", 0, NULL, OPTION_FLAG, AT(flame.inverted),
	 "Start from the innermost functions and show their callers, like flamegraph.pl's --reverse."},
	{"order", 0, "name|cost|time", OPTION_CHOICE, AT(flame.order),
	 "From left to right: by name (the default), widest first, or as it happened."},
	{"thread-names", 0, NULL, OPTION_FLAG, AT(flame.thread_names),
	 "Group stacks by the name of their thread, as folded stacks do."},
	{"count-name", 0, "TEXT", OPTION_TEXT, AT(flame.count_name),
	 "What the numbers count, such as bytes."},
	{"palette", 0, FLAME_PALETTES, OPTION_CHOICE, AT(flame.palette), "The colours. Default: hot."},
	PICTURE_OPTION_ROWS(AT(flame), "the recorded command"),
	{0},
};

static const struct example examples[] = {
	{"cairn flame -o flame.svg", "Draw the last recording."},
	{"perf record -g -o - ./server | cairn flame - > server.svg",
	 "Draw what perf records, without a file."},
	{"cairn flame --inverted --icicle -o callers.svg",
	 "Show the hottest functions on top, with their callers below."},
	{"cairn flame --order time --per-thread -o chart.svg", "Show what each thread did, in order."},
	{0},
};

static struct error *run(struct invocation *invocation)
{
	const struct settings *settings = invocation->settings;
	TRY(flame_options_check(&settings->flame));
	enum picture_kind kind;
	TRY(picture_kind_of(settings->output, &kind));
	bool spares_terminal = !settings->output && isatty(STDOUT_FILENO);
	SCOPED(output_deinit) struct output output;
	TRY(output_init(&output, spares_terminal ? DEFAULT_PICTURE : settings->output));
	SCOPED(opened_profile_deinit) struct opened_profile opened;
	TRY(opened_profile_init(&opened, invocation->shared, invocation->arguments,
				invocation->argument_count));
	const struct flame_options *flame = &settings->flame;
	if (flame_relabels_unit(opened.view, flame))
		say("warning: the numbers are %s, and --count-name %s only relabels them; --metric chooses "
		    "what is counted",
		    view_unit_noun(opened.view), flame->count_name);
	if (kind == PICTURE_HTML) {
		say("%s is the page of 'cairn view', which takes only --title of the picture's options",
		    settings->output);
		html_write(opened.view,
			   &(struct html_options){.title = flame->title ? flame->title : opened.name},
			   output.file);
	} else {
		flame_write(opened.view, flame, output.file);
	}
	TRY(output_commit(&output));
	if (spares_terminal)
		say("wrote " DEFAULT_PICTURE "; open it in a browser");
	return NULL;
}

const struct command flame_command = {
	.name = "flame",
	.summary = "draw a flame graph as SVG",
	.arguments = "[FILE...]",
	.description =
		"Draws a flame graph: each box is a function, as wide as its share of the cost, standing on "
		"its caller. The SVG needs no other file. In a browser, a click zooms and / searches; "
		"elsewhere it is a plain image.\n\n"
		"Without -o it goes to standard output, or to " DEFAULT_PICTURE " if that is a terminal.",
	.examples = examples,
	.options = options,
	.defaults = &(const struct settings){.flame = {FLAME_DEFAULTS}},
	.settings_size = sizeof(struct settings),
	.reads_profiles = true,
	.run = run,
};
