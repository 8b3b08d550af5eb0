#include "render/report/diff/diff.h"
#include "analysis/diff/match_namesakes.h"
#include "analysis/view/metrics.h"
#include "base/output.h"
#include "cli/common/option_rows.h"
#include "cli/messages.h"
#include "render/html.h"
#include "render/svg/flame.h"

enum { FORMAT_FOLDED = REPORT_CSV + 1, FORMAT_SVG, FORMAT_HTML, FORMAT_BY_NAME = -1 };

struct settings {
	struct diff_options diff;
	struct table_settings table;
	struct write_options folded;
	struct flame_options picture;
	int order;
	double fail_above;
};

static const struct settings defaults = {
	.table.format = FORMAT_BY_NAME, .picture = {FLAME_DEFAULTS}, .fail_above = -1};

#define AT(field) offsetof(struct settings, field)

static const struct option_row options[] = {
	{"normalize", 0, NULL, OPTION_FLAG, AT(diff.normalize),
	 "Compare shares of each whole, not absolute costs."},
	SORT_OPTION_ROW(AT(order), "Which change orders the table."),
	GROUPING_OPTION_ROW(AT(diff.grouping)),
	{"fail-above", 0, "PERCENT", OPTION_NUMBER, AT(fail_above),
	 "Exit with 1 if the whole, or any row's self or total, grew by more than this much of the whole "
	 "before and by more than noise."},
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
	{"cairn diff main.cairn branch.cairn --fail-above 5",
	 "Fail if anything grew by more than 5% of the whole."},
	{0},
};

/* With one file, the second has a view but no profile of its own. */
struct sides {
	struct opened_profile opened[SIDE_COUNT];
};

static void sides_deinit(struct sides *sides)
{
	opened_profile_deinit(&sides->opened[AFTER]);
	opened_profile_deinit(&sides->opened[BEFORE]);
}

static struct error *open_two_columns(struct sides *sides, struct profile_options shared, const char *path)
{
	if (shared.view.metric)
		return error_usage("--metric needs two profiles");
	struct opened_profile *before = &sides->opened[BEFORE];
	TRY(opened_profile_init_quietly(before, &shared, &path, 1));
	if (!metrics_are_comparison(before->profile))
		return error_usage(
			"a second profile is needed, since %s is not folded stacks with two counts", path);
	sides->opened[AFTER] = (struct opened_profile){.view = TAKE(before->view), .name = xstrdup(path)};
	shared.view.metric = METRIC_BEFORE;
	return view_create(before->profile, &shared.view, &before->view);
}

static bool has_metric(const struct profile *profile, const char *name)
{
	vec_foreach (metric, &profile->metrics)
		if (strcmp(profile_string(profile, metric->name), name) == 0)
			return true;
	return false;
}

/* Where the files would show different metrics, both show the first's if they can, or else the second's. */
static struct error *agree_on_metric(struct sides *sides, struct view_options view_options)
{
	struct opened_profile *before = &sides->opened[BEFORE], *after = &sides->opened[AFTER];
	if (strcmp(before->view->metric_name, after->view->metric_name) == 0) {
		mention_other_metrics((after->profile->metrics.len > 1 ? after : before)->view);
		return NULL;
	}
	for (enum side leader = BEFORE; leader < SIDE_COUNT; leader++) {
		struct opened_profile *follower = leader == BEFORE ? after : before;
		view_options.metric = sides->opened[leader].view->metric_name;
		if (!has_metric(follower->profile, view_options.metric))
			continue;
		say("comparing %s in both; --metric chooses another", view_options.metric);
		view_destroy(TAKE(follower->view));
		return view_create(follower->profile, &view_options, &follower->view);
	}
	mention_other_metrics(before->view);
	mention_other_metrics(after->view);
	return NULL;
}

static struct error *sides_init(struct sides *sides, const struct invocation *invocation, bool names_only)
{
	struct profile_options shared = *invocation->shared;
	shared.view.names_only = names_only;
	if (invocation->argument_count == 1)
		return open_two_columns(sides, shared, invocation->arguments[0]);
	for (enum side side = BEFORE; side < SIDE_COUNT; side++)
		TRY(opened_profile_init_quietly(&sides->opened[side], &shared, &invocation->arguments[side],
						1));
	return shared.view.metric ? NULL : agree_on_metric(sides, shared.view);
}

static int format_by_name(const char *path)
{
	if (str_ends_with(str_from(path), STR(".svg")))
		return FORMAT_SVG;
	return str_ends_with(str_from(path), STR(".html")) ? FORMAT_HTML : REPORT_TEXT;
}

static struct error *write_diff(const struct diff *diff, const struct sides *sides,
				const struct settings *settings, FILE *out)
{
	const struct view *before = diff->views[BEFORE], *after = diff->views[AFTER];
	struct diff_report_options report = {
		.titles = {sides->opened[BEFORE].name, sides->opened[AFTER].name}};
	AUTO(free) char *names = xasprintf("%s → %s", report.titles[BEFORE], report.titles[AFTER]);
	struct flame_options picture = settings->picture;
	if (!picture.title)
		picture.title = names;
	switch (settings->table.format) {
	case FORMAT_FOLDED:
		return diff_write_folded(before, after, diff->options.normalize, &settings->folded, out);
	case FORMAT_SVG:
		flame_write_diff(before, after, diff->options.normalize, &picture, out);
		return NULL;
	case FORMAT_HTML:
		html_write_diff(
			before, after,
			&(struct html_options){.title = picture.title, .normalize = diff->options.normalize},
			out);
		return NULL;
	default:
		report.style = style_for(out, settings->table.format, after);
		report.limit = table_limit(&settings->table);
		diff_write_table(diff, &report, out);
		return NULL;
	}
}

static struct error *check_growth(const struct diff *diff, double limit)
{
	double worst = 0;
	struct str culprit = {0};
	const char *what = NULL;
	/* Growth in a function's own cost says more than growth in its callers' totals. */
	for (int total = 0; total <= 1 && !what; total++) {
		vec_foreach (row, &diff->rows) {
			const struct change *change = total ? &row->total : &row->self;
			if (change_exceeds(change, limit) && change->percent > worst) {
				worst = change->percent;
				culprit = row->name;
				what = total ? "total" : "self";
			}
		}
	}
	if (what)
		return error_new("the %s cost of %.*s grew by %.2f%% of the whole, which is above %g%%", what,
				 STR_ARG(culprit), worst, limit);
	if (change_exceeds(&diff->whole, limit))
		return error_new("the whole grew by %.2f%%, which is above %g%%", diff->whole.percent, limit);
	return NULL;
}

static struct error *run(struct invocation *invocation)
{
	struct settings settings = *(const struct settings *)invocation->settings;
	if (invocation->argument_count < 1 || invocation->argument_count > SIDE_COUNT)
		return error_usage("two profiles are needed: BEFORE and AFTER");
	TRY(flame_options_check(&settings.picture));
	if (settings.table.format == FORMAT_BY_NAME)
		settings.table.format = format_by_name(settings.table.output);
	SCOPED(output_deinit) struct output output;
	TRY(output_init(&output, settings.table.output));
	SCOPED(sides_deinit) struct sides sides = {0};
	TRY(sides_init(&sides, invocation, settings.table.format != FORMAT_HTML));
	match_namesakes((struct view *[]){sides.opened[BEFORE].view, sides.opened[AFTER].view}, SIDE_COUNT);
	const struct view *before = sides.opened[BEFORE].view, *after = sides.opened[AFTER].view;
	if (!settings.diff.normalize && !diff_units_agree(before, after)) {
		say("%s cannot be compared with %s, so the comparison is normalized", view_unit_noun(before),
		    view_unit_noun(after));
		settings.diff.normalize = true;
	}
	SCOPED(diff_deinit) struct diff diff;
	diff_init(&diff, before, after, settings.diff);
	diff_sort(&diff, settings.order);
	TRY(write_diff(&diff, &sides, &settings, output.file));
	TRY(output_commit(&output));
	return settings.fail_above < 0 ? NULL : check_growth(&diff, settings.fail_above);
}

const struct command diff_command = {
	.name = "diff",
	.summary = "show what changed between two profiles",
	.arguments = "BEFORE [AFTER]",
	.description =
		"Compares two profiles, of any two formats, function by function. Functions are matched by "
		"name. A change that sampling alone could have caused is marked with ~.\n\n"
		"One file alone must be folded stacks with two counts on each line. Profiles in different "
		"units are always normalized.",
	.examples = examples,
	.options = options,
	.defaults = &defaults,
	.settings_size = sizeof(struct settings),
	.reads_profiles = true,
	.run = run,
};
