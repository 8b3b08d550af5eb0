#include "render/svg/flame.h"

#include <inttypes.h>

#include "base/output.h"
#include "cli/messages.h"
#include "cli/profiles.h"

#define DEFAULT_PICTURE "flame.svg"

struct settings {
	const char *output;
	struct flame_options flame;
};

#define AT(field) offsetof(struct settings, field)

static const struct option_row options[] = {
	{"output", 'o', "FILE", OPTION_TEXT, AT(output), "Write here, not to standard output."},
	{"inverted", 0, NULL, OPTION_FLAG, AT(flame.inverted),
	 "Start from the innermost functions and show their callers, like flamegraph.pl's --reverse."},
	{"icicle", 0, NULL, OPTION_FLAG, AT(flame.icicle),
	 "Hang the graph from the top, like flamegraph.pl's --inverted."},
	{"order", 0, "name|cost|time", OPTION_CHOICE, AT(flame.order),
	 "From left to right: by name (the default), widest first, or as it happened."},
	{"thread-names", 0, NULL, OPTION_FLAG, AT(flame.thread_names),
	 "Group stacks by the name of their thread, as folded stacks do."},
	{"title", 0, "TEXT", OPTION_TEXT, AT(flame.title), "The title. Default: the recorded command."},
	{"subtitle", 0, "TEXT", OPTION_TEXT, AT(flame.subtitle),
	 "The line below it. Default: what was measured."},
	{"count-name", 0, "TEXT", OPTION_TEXT, AT(flame.count_name),
	 "What the numbers count, such as bytes."},
	{"palette", 0, FLAME_PALETTES, OPTION_CHOICE, AT(flame.palette), "The colours. Default: hot."},
	{"width", 0, "PIXELS", OPTION_COUNT, AT(flame.width), "The picture's width. Default: 1200."},
	{"min-width", 0, "PIXELS", OPTION_NUMBER, AT(flame.min_width),
	 "Leave out narrower boxes. Default: 0.1."},
	{"row-height", 0, "PIXELS", OPTION_COUNT, AT(flame.row_height),
	 "The height of a frame. Default: 17."},
	{"font-size", 0, "PIXELS", OPTION_COUNT, AT(flame.font_size), "The size of the names. Default: 11."},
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

static struct error *check_pixels(const char *option, uint64_t value, uint64_t least, uint64_t most)
{
	if (value >= least && value <= most)
		return NULL;
	return error_usage("--%s must be from %" PRIu64 " to %" PRIu64, option, least, most);
}

static struct error *check_options(const struct flame_options *flame)
{
	TRY(check_pixels("width", flame->width, 100, 1000000));
	TRY(check_pixels("row-height", flame->row_height, 2, 1000));
	TRY(check_pixels("font-size", flame->font_size, 1, 1000));
	if (flame->min_width >= (double)flame->width)
		return error_usage("--min-width must be less than the width");
	if (flame->inverted && flame->order == ORDER_TIME)
		return error_usage("--inverted merges stacks, so it cannot go with --order time");
	return NULL;
}

static struct error *run(struct invocation *invocation)
{
	const struct settings *settings = invocation->settings;
	TRY(check_options(&settings->flame));
	bool spares_terminal = !settings->output && isatty(STDOUT_FILENO);
	SCOPED(output_deinit) struct output output;
	TRY(output_init(&output, spares_terminal ? DEFAULT_PICTURE : settings->output));
	SCOPED(opened_profile_deinit) struct opened_profile opened;
	TRY(opened_profile_init(&opened, invocation->shared, invocation->arguments,
				invocation->argument_count));
	flame_write(opened.view, &settings->flame, output.file);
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
