#include "render/report/report.h"
#include "analysis/tables/wait_table.h"
#include "analysis/waits/waker_table.h"
#include "base/output.h"
#include "cli/common/option_rows.h"
#include "profile/waits.h"

#define DEFAULT_TREE_PERCENT 0.5
#define UNCHOSEN (-1)

struct settings {
	struct report_options report;
	struct table_settings table;
	const char *function, *per;
};

static const struct settings defaults = {
	.report = {.grouping = UNCHOSEN, .order = UNCHOSEN, .direction = NO_TREE, .min_percent = -1}};

#define AT(field) offsetof(struct settings, field)

static const struct option_row options[] = {
	SORT_OPTION_ROW(AT(report.order), "The order of the table."),
	GROUPING_OPTION_ROW(AT(report.grouping)),
	{"tree", 0, "callees|callers", OPTION_CHOICE, AT(report.direction),
	 "Show a call tree: from the roots down, or from where the cost is spent up."},
	{"fractal", 0, NULL, OPTION_FLAG, AT(report.fractal),
	 "Give a tree's percentages of the parent, not of the whole."},
	{"function", 0, "NAME", OPTION_TEXT, AT(function),
	 "Show one function with its callers and callees, or start the tree from it."},
	{"per", 0, "METRIC", OPTION_TEXT, AT(per), "Show this metric in the table too, and divide by it."},
	{"longest", 0, "N", OPTION_COUNT, AT(report.longest),
	 "List the N longest single calls, or under --metric off-cpu waits, with what each was made of."},
	{"statistics", 0, "duration|self|both|none", OPTION_CHOICE, AT(report.statistics),
	 "The statistics of a trace's calls that text shows, as far as they fit. Default: duration."},
	{"min-percent", 0, "PERCENT", OPTION_NUMBER, AT(report.min_percent),
	 "Leave out what has less of the whole. Default: 0.5 in trees, 0 elsewhere."},
	FORMAT_OPTION_ROW(AT(table.format)),
	TABLE_OPTION_ROWS(AT(table)),
	{0},
};

static const struct example examples[] = {
	{"cairn report", "List the functions of the last recording, hottest first."},
	{"cairn report perf.data --tree callers", "Show who called the hottest functions."},
	{"cairn report --function malloc", "Show the callers and callees of malloc."},
	{"cairn report --by thread --time 2..5",
	 "Compare the threads between the second and the fifth second."},
	{"cairn report --longest 10", "After record --calls: explain the ten slowest calls."},
	{"cairn report --metric lock-wait",
	 "After record --off-cpu: show who waited for each lock, and who held it."},
	{"cairn report --by command", "Find the costliest commands of a build."},
	{"cairn report --metric instructions --per cycles", "Show the instructions for each cycle."},
	{0},
};

static struct error *check(const struct settings *settings)
{
	const struct report_options *report = &settings->report;
	bool is_tree = report->direction != NO_TREE;
	if (report->longest && (is_tree || report->grouping != UNCHOSEN || report->order != UNCHOSEN))
		return error_usage("--longest cannot go with --tree, --by or --sort");
	if (report->fractal && !is_tree)
		return error_usage("--fractal needs --tree");
	if ((is_tree || settings->function) &&
	    (report->grouping > BY_FUNCTION || settings->table.limit || settings->per))
		return error_usage("--by, --per and --limit are for the table, not for --tree or --function");
	return NULL;
}

/* Every wait ends in the same marker, which has no module, file or line. Text charges it to who waited. */
static struct error *move_waits_to_callers(struct opened_profile *opened, const struct report_options *report)
{
	bool is_by_place =
		report->grouping == BY_MODULE || report->grouping == BY_FILE || report->grouping == BY_LINE;
	if (!is_by_place || report->style.format != REPORT_TEXT || !view_has_only_waits(opened->view))
		return NULL;
	struct view_options moved = opened->view->options;
	moved.waits_at_caller = true;
	view_destroy(TAKE(opened->view));
	return view_create(opened->profile, &moved, &opened->view);
}

static struct error *check_longest(const struct view *view)
{
	bool has_spans =
		view->metric != NO_ID && (view->profile->metrics.data[view->metric].traits & METRIC_SPAN);
	if (view->is_trace ||
	    (has_spans && !view_is_of_wakers(view) && strcmp(view->metric_name, METRIC_LOCK_BLAME) != 0))
		return NULL;
	return error_new("--longest needs calls or waits, which '%s' is not; record with --calls or "
			 "--off-cpu, and show "
			 "the metric time, off-cpu or lock-wait",
			 view->metric_name);
}

static struct error *run(struct invocation *invocation)
{
	const struct settings *settings = invocation->settings;
	TRY(check(settings));
	SCOPED(output_deinit) struct output output;
	TRY(output_init(&output, settings->table.output));
	SCOPED(pager_deinit) struct pager pager;
	pager_init(&pager, &output, !invocation->avoids_pager);
	SCOPED(opened_profile_deinit) struct opened_profile opened;
	TRY(opened_profile_init(&opened, invocation->shared, invocation->arguments,
				invocation->argument_count));
	struct report_options report = settings->report;
	report.is_plain = report.grouping == UNCHOSEN && report.order == UNCHOSEN && !settings->per;
	report.grouping = MAX(report.grouping, BY_FUNCTION);
	report.order = MAX(report.order, ORDER_SELF);
	if (report.order == ORDER_CALLS && !view_has_calls(opened.view))
		return error_new("--sort calls needs a trace, but '%s' is sampled", opened.view->metric_name);
	report.title = opened.name;
	report.style = style_for(output.file, settings->table.format, opened.view);
	report.is_brief =
		report.style.format == REPORT_TEXT && !settings->table.limit && !settings->table.all;
	report.limit = table_limit(&settings->table);
	if (report.min_percent < 0)
		report.min_percent =
			report.direction == NO_TREE || settings->table.all ? 0 : DEFAULT_TREE_PERCENT;
	if (report.longest)
		TRY(check_longest(opened.view));
	TRY(move_waits_to_callers(&opened, &report));
	AUTO(view_destroy) struct view *per = NULL;
	if (settings->per) {
		struct view_options of_per = opened.view->options;
		of_per.metric = settings->per;
		TRY(view_create(opened.profile, &of_per, &per));
		report.per = per;
	}
	if (settings->function)
		TRY(choose_function(opened.view, settings->function, &report.symbol));
	if (report.longest)
		report_write_longest(opened.view, &report, output.file);
	else if (report.direction != NO_TREE)
		report_write_tree(opened.view, &report, output.file);
	else if (report.symbol)
		report_write_function(opened.view, &report, output.file);
	else
		report_write_table(opened.view, &report, output.file);
	return output_commit(&output);
}

const struct command report_command = {
	.name = "report",
	.summary = "show where the cost is, as a table or a call tree",
	.arguments = "[FILE...]",
	.description =
		"Lists functions by their cost. Self is what was spent in the function itself. Total adds "
		"what it called, and counts a sample once however often the function is on its stack.\n\n"
		"On a terminal, long names are shortened to fit, unless --full-names is given.",
	.examples = examples,
	.options = options,
	.defaults = &defaults,
	.settings_size = sizeof(struct settings),
	.reads_profiles = true,
	.run = run,
};
