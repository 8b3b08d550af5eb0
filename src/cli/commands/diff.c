#include "render/report/diff/diff.h"
#include "analysis/diff/gate.h"
#include "base/output.h"
#include "cli/common/compared_runs.h"
#include "cli/common/option_rows.h"
#include "cli/common/picture_kind.h"
#include "cli/messages.h"
#include "render/html.h"
#include "render/svg/flame.h"

enum { FORMAT_FOLDED = REPORT_CSV + 1, FORMAT_SVG, FORMAT_HTML, FORMAT_BY_NAME = -1, GATE_UNSET = -1 };

struct settings {
	name_vec paths[SIDE_COUNT];
	const char *times[SIDE_COUNT];
	bool normalize;
	int grouping;
	struct table_settings table;
	struct write_options folded;
	struct flame_options picture;
	int order;
	struct gate gate;
};

static const struct settings defaults = {.table.format = FORMAT_BY_NAME,
					 .picture = {FLAME_DEFAULTS},
					 .gate = {.limit = -1, .scope = GATE_UNSET}};

#define AT(field) offsetof(struct settings, field)

static const struct option_row options[] = {
	{"before", 0, "FILE...", OPTION_LIST, AT(paths[BEFORE]), "Runs before the change. Repeatable."},
	{"after", 0, "FILE...", OPTION_LIST, AT(paths[AFTER]), "Runs after it. Repeatable."},
	{"before-time", 0, "FROM..TO", OPTION_TEXT, AT(times[BEFORE]),
	 "--time for the first side alone. With both of these, one profile or folder can be both sides."},
	{"after-time", 0, "FROM..TO", OPTION_TEXT, AT(times[AFTER]), "--time for the second side alone."},
	{"normalize", 0, NULL, OPTION_FLAG, AT(normalize),
	 "Compare shares of each whole, not absolute costs."},
	SORT_OPTION_ROW(AT(order), "Which change orders the table."),
	GROUPING_OPTION_ROW(AT(grouping)),
	{"fail-above", 0, "PERCENT", OPTION_NUMBER, AT(gate.limit),
	 "Exit with 1 if the whole, or any row's self or total, grew by more than this much of the whole "
	 "before and by more than noise, or if there is nothing to compare."},
	{"gate", 0, "rows|whole", OPTION_CHOICE, AT(gate.scope),
	 "What --fail-above judges: the whole and every row (the default), or the whole alone."},
	{"format", 0, FORMAT_WORDS "|folded|svg|html", OPTION_CHOICE, AT(table.format),
	 "How to write the result. Default: svg or html if the output's name ends so, else text."},
	TABLE_OPTION_ROWS(AT(table)),
	MARK_OPTION_ROWS(AT(folded)),
	PICTURE_OPTION_ROWS(AT(picture), "the names of the two files"),
	{0},
};

static const struct example examples[] = {
	{"cairn diff profile.cairn.old profile.cairn", "Compare the last two recordings."},
	{"cairn diff before.folded perf.data --normalize -o diff.svg", "Draw a differential flame graph."},
	{"cairn diff profiles --before-time 'yesterday 03:10..03:15' --after-time 03:10..03:15",
	 "Compare five minutes of a recording with the same time a day before."},
	{"cairn diff --slower-than p99", "After record --calls: compare the slowest calls with the others."},
	{"cairn diff main.cairn branch.cairn --fail-above 5",
	 "Fail if anything grew by more than 5% of the whole."},
	{"cairn diff --before main-*.cairn --after branch-*.cairn --fail-above 3 --gate whole",
	 "Fail if the program as a whole got 3% slower, judged over several runs."},
	{0},
};

static struct error *find_paths(const struct invocation *invocation, name_vec paths[SIDE_COUNT])
{
	const struct settings *settings = invocation->settings;
	const name_vec *given = settings->paths;
	if (!given[BEFORE].len && !given[AFTER].len) {
		static const char *last_recording = DEFAULT_PROFILE;
		bool splits_one_profile = invocation->shared->view.slower_than || settings->times[BEFORE] ||
					  settings->times[AFTER];
		if (!invocation->argument_count && splits_one_profile)
			paths[BEFORE] = (name_vec){.data = &last_recording, .len = 1};
		else if (invocation->argument_count < 1 || invocation->argument_count > SIDE_COUNT)
			return error_usage(
				"two profiles are needed: BEFORE and AFTER; for several runs a side, "
				"use --before and --after");
		for (size_t i = 0; i < invocation->argument_count; i++)
			paths[i] = (name_vec){.data = (const char **)&invocation->arguments[i], .len = 1};
		if (!paths[AFTER].len && (settings->times[BEFORE] || settings->times[AFTER]))
			paths[AFTER] = paths[BEFORE];
		return NULL;
	}
	if (invocation->argument_count)
		return error_usage("'%s' follows neither --before nor --after", invocation->arguments[0]);
	if (!given[BEFORE].len || !given[AFTER].len)
		return error_usage("--before and --after need each other");
	return NULL;
}

static struct error *settle_settings(struct settings *settings)
{
	TRY(flame_options_check(&settings->picture));
	if (settings->gate.scope != GATE_UNSET && settings->gate.limit < 0)
		return error_usage("--gate needs --fail-above");
	if (settings->gate.scope == GATE_UNSET)
		settings->gate.scope = GATE_ROWS;
	static const int format_of_kind[] = {
		[PICTURE_UNNAMED] = REPORT_TEXT, [PICTURE_SVG] = FORMAT_SVG, [PICTURE_HTML] = FORMAT_HTML};
	enum picture_kind named;
	TRY(picture_kind_of(settings->table.output, &named));
	if (settings->table.format == FORMAT_BY_NAME)
		settings->table.format = format_of_kind[named];
	return NULL;
}

static struct error *write_diff(const struct diff *diff, const struct settings *settings, FILE *out)
{
	const struct comparison *comparison = diff->comparison;
	SCOPED(strbuf_deinit) struct strbuf names = {0};
	diff_add_side_name(&names, comparison, BEFORE);
	strbuf_add(&names, STR(" → "));
	diff_add_side_name(&names, comparison, AFTER);
	struct flame_options picture = settings->picture;
	if (!picture.title)
		picture.title = strbuf_cstr(&names);
	switch (settings->table.format) {
	case FORMAT_FOLDED:
		return diff_write_folded(comparison, &settings->folded, out);
	case FORMAT_SVG:
		flame_write_diff(comparison, &picture, out);
		return NULL;
	case FORMAT_HTML:
		html_write_diff(comparison, &(struct html_options){.title = picture.title}, out);
		return NULL;
	default:
		diff_write_table(diff, style_for(out, settings->table.format, comparison->scale),
				 table_limit(&settings->table), out);
		return NULL;
	}
}

static struct error *check_gate(const struct gate *gate, const struct diff *diff)
{
	SCOPED(strbuf_deinit) struct strbuf caution = {0};
	TRY(gate_check(gate, diff, &caution));
	if (caution.len)
		say("%s", strbuf_cstr(&caution));
	return NULL;
}

static struct error *run(struct invocation *invocation)
{
	struct settings settings = *(const struct settings *)invocation->settings;
	TRY(find_paths(invocation, settings.paths));
	TRY(settle_settings(&settings));
	SCOPED(output_deinit) struct output output;
	TRY(output_init(&output, settings.table.output));
	SCOPED(pager_deinit) struct pager pager;
	pager_init(&pager, &output, !invocation->avoids_pager);
	SCOPED(compared_runs_deinit) struct compared_runs runs = {0};
	TRY(compared_runs_init(&runs, invocation->shared, settings.paths, settings.times,
			       settings.normalize));
	SCOPED(diff_deinit) struct diff diff;
	diff_init(&diff, &runs.comparison, settings.grouping);
	diff_sort(&diff, settings.order);
	TRY(write_diff(&diff, &settings, output.file));
	TRY(output_commit(&output));
	return settings.gate.limit < 0 ? NULL : check_gate(&settings.gate, &diff);
}

const struct command diff_command = {
	.name = "diff",
	.summary = "show what changed between two profiles",
	.arguments = "[BEFORE [AFTER]]",
	.description =
		"Compares two profiles, of any two formats, function by function. Functions are matched by "
		"name. A change that is within noise is marked with ~. One run a side shows only the noise "
		"of sampling; several also show how much the runs vary.\n\n"
		"One file alone must be folded stacks with two counts on each line; or with --slower-than, "
		"its slow "
		"calls are compared with its others. Profiles in different "
		"units are always normalized.",
	.examples = examples,
	.options = options,
	.defaults = &defaults,
	.settings_size = sizeof(struct settings),
	.reads_profiles = true,
	.run = run,
};
